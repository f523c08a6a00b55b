#include <weir/abi/memory_map.h>

#define SERVICES_BOOT_RECORD 8  // assembly cannot see C's enums; main.c checks this

// The stack grows down from the boot record, towards the last mailbox.
  .section .text.start, "ax"
  .globl _start
_start:
  li a0, WEIR_SERVICES_BASE
  lw a0, SERVICES_BOOT_RECORD(a0)
  andi sp, a0, -16
  la tp, __tls_base
  tail firmware_main
