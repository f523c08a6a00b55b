#include <weir/abi/memory_map.h>

#define SERVICES_BOOT_RECORD 8  // system.c checks it
#define FLOATING_POINT_ON 0x2000

// There is no trap handler, so the simulator itself reports a trap.
  .section .text.start, "ax"
  .globl _start
_start:
  csrr t0, mhartid
  bnez t0, spare_core
  li t0, WEIR_SERVICES_BASE
  lwu sp, SERVICES_BOOT_RECORD(t0)
  la tp, __tls_base
  li t0, FLOATING_POINT_ON
  csrs mstatus, t0
  mv a0, sp
  tail weir_start

spare_core:
  wfi
  j spare_core
