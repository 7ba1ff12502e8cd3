@ Symbols of every awkward shape. Each instruction takes two bytes, and the tests count them.
    .syntax unified
    .thumb

    .macro function name
    .global \name
    .type \name, %function
\name:
    .endm

    .section .vectors, "a"
    .word stack_top, Reset_Handler, weak_handler, weak_handler

    .text
function Reset_Handler                  @ 0x10
    nop
local_label:
    b main_code
    .size Reset_Handler, . - Reset_Handler

function outer                          @ 0x14
    nop
function inner                          @ 0x16
    nop
    .size inner, . - inner
main_code:
    nop
    .size outer, . - outer

function the_default_handler            @ 0x1A
    b .
    .size the_default_handler, . - the_default_handler
    .weak weak_handler
    .thumb_set weak_handler, the_default_handler

function no_size                        @ 0x1C
    nop
no_size_loop:
    nop

function split                          @ 0x20
    b split.cold
    .size split, . - split

    nop                                 @ 0x22, in no function

    .global untyped
untyped:                                @ 0x24
    bx lr

    .type split.cold, %function
split.cold:                             @ 0x26
    bx lr
    .size split.cold, . - split.cold

function split.part.0                   @ 0x28
    bx lr
function only.constprop.0               @ 0x2A
    nop
    nop

    .type table, %object
table:                                  @ 0x2E
    .short 1, 2, 3
    .size table, . - table

    .word in_ram

    .section .ramfunc, "ax"
function in_ram
    bx lr
    .size in_ram, . - in_ram
