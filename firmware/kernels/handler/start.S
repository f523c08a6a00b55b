#include <weir/abi/memory_map.h>

#include "../../runtime/system_calls.h"
#include "kernel.h"

// Assembly cannot see C's enums and structs; scheduler.c checks these.
#define SERVICES_BOOT_RECORD 8
#define DISPATCH_RESUME 0x20
#define HANDLER_AGAIN 0x6c
#define KERNEL_STACK_SHIFT 10
#define USER_CALL 8

#if __riscv_xlen == 64
#define LOAD ld
#define STORE sd
#define LOAD_ADDRESS lwu
#else
#define LOAD lw
#define STORE sw
#define LOAD_ADDRESS lw
#endif

  .section .text.start, "ax"
  .globl _start
_start:
  li t0, WEIR_SERVICES_BASE
  LOAD_ADDRESS a0, SERVICES_BOOT_RECORD(t0)
  csrr a1, mhartid
  LOAD_ADDRESS sp, 0(a0)
  addi t0, a1, 1
  slli t0, t0, KERNEL_STACK_SHIFT
  add sp, sp, t0
  addi sp, sp, -CPU_BYTES
  csrw mscratch, sp
  la t0, trap_entry
  csrw mtvec, t0
  j kernel_main

// The kernel keeps nothing on its stack while a handler runs, so every trap starts it afresh below struct cpu.
  .balign 64
trap_entry:
  csrrw sp, mscratch, sp
  STORE t0, CPU_SCRATCH(sp)
  csrr t0, mcause
  addi t0, t0, -USER_CALL
  or t0, t0, a7  // CALL_RETURN is 0
  bnez t0, save_registers
  csrw mscratch, sp
  mv a0, sp
  j handler_returned

save_registers:
  LOAD t0, CPU_FRAME(sp)
  .irp n, 1,3,4,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
  STORE x\n, REGISTER_BYTES*\n(t0)
  .endr
  LOAD t1, CPU_SCRATCH(sp)
  STORE t1, REGISTER_BYTES*5(t0)
  csrrw t1, mscratch, sp
  STORE t1, REGISTER_BYTES*2(t0)
  csrr t1, mepc
  STORE t1, 0(t0)
  mv a0, sp
  j handle_trap

  .text
  .globl enter_handler
enter_handler:
  csrw mepc, a2
  mv sp, a3
  mv ra, a4
  mv gp, a5
  mv tp, a3  // thread-local variables lie just above the stack
  mv s1, a6
  mret

// The only code of the kernel that runs in user mode. A handler that returns here leaves everything as its next run
// needs it, with its entry in s1. The load waits for that run, or says that there is other work.
  .balign RETURN_BYTES
  .globl weir_return
  .type weir_return, @function
weir_return:
  li t0, WEIR_HANDLER_BASE
  li a0, WEIR_ARGS_BASE
  lw a1, HANDLER_AGAIN(t0)
  bltz a1, 1f
  jr s1
1:
  li a7, CALL_RETURN
  .globl other_work
other_work:
  ecall
  .size weir_return, . - weir_return
  .balign RETURN_BYTES

  .globl resume_handler
resume_handler:
  LOAD t0, 0(a0)
  csrw mepc, t0
  .irp n, 1,2,3,4,5,6,7,8,9,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
  LOAD x\n, REGISTER_BYTES*\n(a0)
  .endr
  beqz a1, 1f
  li a1, WEIR_DISPATCH_BASE
  sw zero, DISPATCH_RESUME(a1)
1:
  LOAD a1, REGISTER_BYTES*11(a0)
  LOAD a0, REGISTER_BYTES*10(a0)
  mret
