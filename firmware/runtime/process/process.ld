/* For a process on a SeaStar node. Its memory starts out zero. The kernel protects all below __writable from writes. */
ENTRY(_start)
EXTERN(weir_image_stamp)
PHDRS { image PT_LOAD; tls PT_TLS; }

SECTIONS {
  . = 0x80200000; /* WEIR_PROCESS_BASE */
  .text : { KEEP(*(.text.start)) *(.text .text.*) } :image
  .rodata : { *(.rodata .rodata.* .data.rel.ro .data.rel.ro.* .gcc_except_table .gcc_except_table.*) }
  .init_array : ALIGN(8) {
    __bothinit_array_start = .; /* picolibcs differ on which names they use */
    __preinit_array_start = .; KEEP(*(.preinit_array)) __preinit_array_end = .;
    __init_array_start = .; KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*))) KEEP(*(.init_array))
    __init_array_end = .;
    __bothinit_array_end = .;
    __fini_array_start = .;
    KEEP(*(SORT_BY_INIT_PRIORITY(.fini_array.*))) KEEP(*(.fini_array)) KEEP(*(.fini_array_onexit)) /* run backwards */
    __fini_array_end = .;
  }
  .data : ALIGN(128) { __writable = .; *(.data .data.* .srodata .srodata.* .sdata .sdata.*) . = ALIGN(64); }
  .tdata : { __tls_base = .; *(.tdata .tdata.*) } :image :tls
  .tbss : { *(.tbss .tbss.* .tcommon) } :image :tls
  .bss : {
    . += SIZEOF(.tbss) + ALIGNOF(.tbss); /* the linker gives it no room of its own */
    *(.sbss .sbss.* .bss .bss.* COMMON)
    . = ALIGN(128);
    __heap_start = .;
  } :image
  /DISCARD/ : { *(.eh_frame .eh_frame_hdr .note .note.*) }
}
