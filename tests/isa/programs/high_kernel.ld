/* For high_kernel.c. LINKED_AT comes from the command line. */
ENTRY(_start)
SECTIONS {
  . = LINKED_AT;
  .text : AT(0x80000000) { *(.text .text.*) }
  .rodata : { *(.rodata .rodata.* .srodata .srodata.*) }
  .data : { *(.data .data.* .sdata .sdata.*) }
  .bss : { *(.sbss .sbss.* .bss .bss.*) }
}
