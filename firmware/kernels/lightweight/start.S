#include "../../runtime/process/calls.h"
#include "entry.h"

// Assembly cannot see C's enums and structs; main.c checks these.
#define SERVICES_BOOT_RECORD 8
#define HOST_SYSTEM_CALL 4
#define USER_CALL 8
#define THREAD_KERNEL_STACK 288

  .cfi_sections .debug_frame

  .section .text.start, "ax"
  .globl _start
_start:
  csrr t0, mhartid
  addi t0, t0, 1
  slli t0, t0, KERNEL_STACK_SHIFT
  la sp, kernel_stacks - 16  // the room is for a thread's sp and ra, during a Portals call
  add sp, sp, t0
  li t0, WEIR_SERVICES_BASE
  lwu a0, SERVICES_BOOT_RECORD(t0)
  tail kernel_main

// mscratch is the current struct thread, which starts with the registers.
  .text
  .balign 64
  .globl trap_entry_for_one_core
trap_entry_for_one_core:
  csrrw t0, mscratch, t0
  sd t1, 8*6(t0)
  csrr t1, mcause
  addi t1, t1, -USER_CALL
  bnez t1, save_registers
  addi t1, a7, -CALL_PORTALS
  bnez t1, save_registers

  // Such a Portals call needs no lock and returns to its caller, so it is a function call with a change of stack.
  csrw mscratch, t0
  li t1, COSTS_BASE
  sw zero, HOST_SYSTEM_CALL(t1)
  ld t0, THREAD_KERNEL_STACK(t0)
  sd sp, 0(t0)
  sd ra, 8(t0)
  mv sp, t0
  call driver_command
  csrr t0, mepc
  addi t0, t0, 4
  csrw mepc, t0
  ld ra, 8(sp)
  ld sp, 0(sp)
  mret

  .balign 4
  .globl trap_entry
trap_entry:
  csrrw t0, mscratch, t0
  sd t1, 8*6(t0)
save_registers:
  .irp n, 1,2,3,4,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
  sd x\n, 8*\n(t0)
  .endr
  csrrw t1, mscratch, t0
  sd t1, 8*5(t0)
  csrr t1, mepc
  sd t1, 0(t0)
  ld sp, THREAD_KERNEL_STACK(t0)
  mv s0, t0

  // This lets GDB go on from the kernel's frames to those of the thread.
  .type trap_from_thread, @function
trap_from_thread:
  .cfi_startproc simple
  .cfi_signal_frame
  .cfi_return_column 64
  .cfi_def_cfa s0, 0
  .cfi_offset 64, 0
  .irp n, 1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
  .cfi_offset \n, 8*\n
  .endr
  call handle_trap
  nop
  .cfi_endproc
  .size trap_from_thread, . - trap_from_thread

  .globl resume
resume:
  csrw mscratch, a0
  ld t0, 0(a0)
  csrw mepc, t0
  .irp n, 1,2,3,4,5,6,7,8,9,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31,10
  ld x\n, 8*\n(a0)
  .endr
  mret

// The rest of the kernel is compiled without floating point, so only a change of thread or a signal needs these.
  .option arch, +d
  .macro each_float instruction
  .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
  \instruction f\n, 8*\n(a0)
  .endr
  .endm

  .globl save_floating
save_floating:
  each_float fsd
  frcsr t0
  sd t0, 8*32(a0)
  ret

  .globl load_floating
load_floating:
  each_float fld
  ld t0, 8*32(a0)
  fscsr t0
  ret
