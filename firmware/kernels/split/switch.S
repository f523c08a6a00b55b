// Every hart but the first starts here, with its number in a0, and waits for runtime_run() to give it a stack.
  .section .text.start, "ax"
  .globl weir_hart_start
weir_hart_start:
  mv gp, a0
  la t0, hart_stacks
  slli a0, a0, 3
  add t0, t0, a0
1:
  lr.d sp, (t0)
  bnez sp, 2f
  wrs.nto
  j 1b
2:
  tail hart_main

// switch_stack(void** save, void* load). Threads use no floating point.
.macro each_register operation
  .set offset, 0
  .irp name, ra, s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11
    \operation \name, offset(sp)
    .set offset, offset + 8
  .endr
.endm

  .text
  .globl switch_stack
  .type switch_stack, @function
switch_stack:
  addi sp, sp, -112
  each_register sd
  sd sp, (a0)
  mv sp, a1
  each_register ld
  addi sp, sp, 112
  ret
  .size switch_stack, . - switch_stack
