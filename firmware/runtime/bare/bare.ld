/* For `weir exec`. The heap and the stack take whatever RAM the machine turns out to have. */
INCLUDE machine.ld

SECTIONS {
  /* So that a RAM with no room for a stack is refused. */
  .least_stack (NOLOAD) : { . += 4096; } :image
}

/* The names of picolibc's script, which start-up code uses. Here the loader leaves nothing to copy or to clear. */
PROVIDE(__global_pointer$ = __tls_base); /* unless start-up code asks for it, the linker must not rely on gp */
PROVIDE(__data_source = __heap_start);
PROVIDE(__data_start = __heap_start);
PROVIDE(__data_end = __heap_start);
PROVIDE(__bss_start = __heap_start);
PROVIDE(__bss_end = __heap_start);
PROVIDE(__data_size = 0);
PROVIDE(__data_source_size = 0);
PROVIDE(__bss_size = 0);
PROVIDE(__tdata_source = __tls_base);
PROVIDE(__tdata_size = SIZEOF(.tdata));
PROVIDE(__tbss_offset = ADDR(.tbss) - __tls_base);
PROVIDE(__tbss_size = SIZEOF(.tbss));
PROVIDE(_end = __heap_start);
PROVIDE(end = __heap_start);

/* For a program with start-up code or an sbrk() of its own, in the default 128 MiB. */
PROVIDE(__stack = 0x88000000);
PROVIDE(__heap_end = __stack - 0x100000);
