// What tasks.c cannot say in C.

.macro each_saved integer, floating
  \integer ra, 0(sp)
  .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11
  \integer s\n, 8 * (1 + \n)(sp)
  \floating fs\n, 8 * (13 + \n)(sp)
  .endr
.endm

  .text
  .globl wmpi_switch_stacks, wmpi_begin_stack
  .type wmpi_switch_stacks, @function
wmpi_switch_stacks:
  addi sp, sp, -8 * 26
  each_saved sd, fsd
  sd sp, 0(a0)
  mv sp, a1
  each_saved ld, fld
  addi sp, sp, 8 * 26
  ret
  .size wmpi_switch_stacks, . - wmpi_switch_stacks

// Calls the function in s0, which never returns. Backtraces end here.
  .type wmpi_begin_stack, @function
wmpi_begin_stack:
  .cfi_sections .debug_frame
  .cfi_startproc
  .cfi_undefined ra
  jalr s0
  unimp
  .cfi_endproc
  .size wmpi_begin_stack, . - wmpi_begin_stack

  .section .note.GNU-stack, "", @progbits
