/* An empty segment outside RAM, one that is loaded away from where it runs, and two with bytes that the file lacks. */
PHDRS { empty PT_LOAD; text PT_LOAD; moved PT_LOAD; zeros PT_LOAD; tail PT_LOAD; }
SECTIONS {
  .text 0x80000000 : { *(.text*) *(.rodata* .srodata*) } :text
  .moved 0x80200000 : AT(0x80100000) { *(.moved) } :moved
  .bss 0x80300000 : AT(0x80300000) { *(.bss* .sbss*) } :zeros
  .data 0x80400000 : AT(0x80400000) { *(.data* .sdata*) } :tail
  .tail (NOLOAD) : { *(.tail) } :tail
}
