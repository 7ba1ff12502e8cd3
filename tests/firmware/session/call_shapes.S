/* The numbers are cycles on a Cortex-M0. */
    .syntax unified
    .macro function name
    .text
    .global \name
    .type \name, %function
\name:
    .endm

    .section .vectors, "a"
    .word stack_top, Reset_Handler, 0, HardFault_Handler
    .fill 11, 4, 0
    .word SysTick_Handler

function Reset_Handler
    movs r0, #3
    bl spin
    movs r0, #10
    bl spin
    bl outer
    movs r0, #2
    bl down
counted:
    ldr r0, =0xE000E010
    movs r1, #250
    str r1, [r0, #4]
    movs r1, #7
    str r1, [r0]
    movs r4, #100
1:  bl steady
    subs r4, #1
    bne 1b
disturbed:
    bl careless
    .pool

function spin       /* 4 r0 + 1 */
    subs r0, #1     /* 1 */
    bne spin        /* 3, or 1 */
    bx lr           /* 3 */

function outer      /* 18 */
    push {r4, lr}   /* 3 */
    movs r0, #1     /* 1 */
    bl spin         /* 4 */
    bl hop          /* 4 */
    pop {r4, pc}    /* 6 */

function hop        /* 4 */
    movs r0, #2     /* 1 */
    b spin          /* 3 */

function down       /* 13, or 11 at the bottom */
    push {lr}       /* 2 */
    subs r0, #1     /* 1 */
    beq 1f          /* 1, or 3 */
    bl down         /* 4 */
1:  pop {pc}        /* 5 */

function steady     /* 1 + 1 + 78 + 1 + 3 = 84 */
    sub sp, #40
    movs r0, #20
1:  subs r0, #1
    bne 1b
    add sp, #40
    bx lr

function careless
    push {r4, lr}
culprit:
    udf #0

function SysTick_Handler
    bx lr

function HardFault_Handler
    b .
