SECTIONS
{
    .text 0x10 : { KEEP(*(.header)) *(.early .tables) *(.text* .rodata* .data* .bss*) }
    /DISCARD/ : { *(.ARM.exidx*) }
}
