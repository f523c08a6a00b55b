#define FLOATING_POINT_ON 0x2000
#define SMALL_STACK_BYTES 256

// gp is not yet set, and the assembler's debug information would not follow a function that shrinks.
  .option norelax

// Link scripts put this section first, where QEMU starts.
  .section .text.init.enter, "ax"
  .globl _start
  .type _start, @function
_start:
  .cfi_startproc
  .cfi_undefined ra
  csrr t0, mhartid
  bnez t0, spare_hart
  la gp, __global_pointer$
  la tp, __tls_base
  li t0, FLOATING_POINT_ON
  csrs mstatus, t0
  la sp, small_stack + SMALL_STACK_BYTES
  call weir_end_of_ram
  mv sp, a0
  la t0, trap
  csrw mtvec, t0
  tail weir_start

spare_hart:
  wfi
  j spare_hart

// Without it, QEMU would never end.
  .balign 4
trap:
  la sp, small_stack + SMALL_STACK_BYTES
  call weir_end_of_ram
  mv sp, a0
  csrr a0, mcause
  csrr a1, mepc
  csrr a2, mtval
  tail _ctrap
  .cfi_endproc
  .size _start, . - _start

  .section .bss.small_stack, "aw", @nobits
  .balign 16
small_stack:
  .zero SMALL_STACK_BYTES
