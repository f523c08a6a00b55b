// Room for a random program in machine mode, and for its data. A trap skips the instruction.
// ABI_VERSION and IMAGE_KIND make the stamp.
  .option norvc
  .globl _start, weir_image_stamp, tohost, fromhost
_start:
  la t0, trap
  csrw mtvec, t0
  li t0, 0x2000  // turns floating point on
  csrs mstatus, t0
  j code

// After a wild jump, the low bits say where in the code to go on.
trap:
  csrr t6, mepc
  addi t6, t6, 4
  slli t6, t6, __riscv_xlen - 12
  srli t6, t6, __riscv_xlen - 12
  andi t6, t6, -4
  la t5, code
  add t6, t6, t5
  jr t6

weir_image_stamp:
  .word ABI_VERSION, IMAGE_KIND

  .org 0x1000
code:
  .ascii "WEIRFUZZ"
  .org 0x3000
tohost:
  .dword 0
fromhost:
  .dword 0
