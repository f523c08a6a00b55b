/* One segment, which the kernel moves to wherever it has room. There is no global pointer. */
ENTRY(weir_handler_image)
EXTERN(weir_image_stamp)
PHDRS { image PT_LOAD; tls PT_TLS; }

SECTIONS {
  . = 0x90000000;
  .weir_image : { KEEP(*(.weir_image)) } :image
  .text : { *(.text .text.*) }
  .rodata : { *(.rodata .rodata.* .srodata .srodata.* .data.rel.ro .data.rel.ro.*) }
  .weir_tables : {
    __handlers = .;
    KEEP(*(.weir_handlers))
    __handlers_end = .;
    __startups = .;
    KEEP(*(.preinit_array)) KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*))) KEEP(*(.init_array)) KEEP(*(.weir_startups))
    __startups_end = .;
    . = ALIGN(64);
    __code_end = .;
  }
  .data : { __got = .; *(.got .got.plt) __got_end = .; *(.data .data.* .sdata .sdata.*) . = ALIGN(64); }
  /* errno and the like. The kernel gives each invocation a copy. */
  .tdata : { __tls_base = .; *(.tdata .tdata.*) } :image :tls
  .tbss : { *(.tbss .tbss.* .tcommon) } :image :tls
  .bss : {
    . += SIZEOF(.tbss) + ALIGNOF(.tbss); /* the linker gives it no room of its own */
    *(.sbss .sbss.* .bss .bss.* COMMON)
    . = ALIGN(64);
    __image_end = .;
  } :image
  /* An image is never unloaded, so it has no use for destructors. */
  /DISCARD/ : { *(.eh_frame .eh_frame_hdr .note .note.* .fini_array .fini_array.*) }
}
