@ Cycles are the Cortex-M0 Technical Reference Manual's. spin(n) takes 4n + 1, so its two passes take 13 and 401.
#ifndef LONG_SPIN
#define LONG_SPIN 100
#endif
    .syntax unified
    .thumb

    .macro function name
    .type "\name", %function
    .global "\name"
"\name":
    .endm

    .section .vectors, "a"
    .word stack_top, Reset_Handler

    .text
function Reset_Handler              @ 0x08
    bl work                         @ 4
    movs r0, #0x18                  @ 1, at 0x0C
    ldr r1, =0x20026                @ 2
finish:
    bkpt 0xAB                       @ exits, at 0x10
    .size Reset_Handler, . - Reset_Handler

function work                       @ 0x12; self 2 + 1 + 4 + 1 + 4 + 5 = 17, inclusive 431
    push {lr}                       @ 2
    movs r0, #3                     @ 1
    bl spin                         @ 4, at 0x16
    movs r0, #LONG_SPIN             @ 1, at 0x1A
    bl spin                         @ 4
    pop {pc}                        @ 5
    .size work, . - work

function spin                       @ 0x22
    subs r0, #1                     @ 1
    bne spin                        @ 3 taken, 1 not
    bx lr                           @ 3, at 0x26
    .size spin, . - spin

@ Never called. Its name is a formula, markup and SQL at once.
    .type "=HYPERLINK(<b>,'x')|--", %function
"=HYPERLINK(<b>,'x')|--":           @ 0x28
    bx lr
    .size "=HYPERLINK(<b>,'x')|--", 2
    .ltorg

    .section .rodata, "aR"
    .macro variable name, size
    .type \name, %object
    .size \name, \size
    .balign 4
\name:
    .endm
variable magic, 4
    .word 0x12345678
variable half, 2
    .short -2
variable gain, 4
    .float 1.5
variable table, 12
    .word 10, 20, 30

    .section .bss.kept, "awR", %nobits
variable counter, 4
    .space 4
variable r1, 1
    .space 1
