#include <weir/abi/memory_map.h>

#define SERVICES_BOOT_RECORD 8  // assembly cannot see C's enums; main.c checks this

// In place of a boot record, the protocol CPU is given the end of its memory, where the stack starts.
  .section .text.start, "ax"
  .globl _start
_start:
  li t0, WEIR_SERVICES_BASE
  lw sp, SERVICES_BOOT_RECORD(t0)
  la tp, __tls_base
  call main
  tail _exit
