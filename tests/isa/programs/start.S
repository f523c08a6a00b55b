// The parts of the harness that C cannot express.

#if __riscv_xlen == 64
#define LOAD ld
#define STORE sd
#else
#define LOAD lw
#define STORE sw
#endif
#define CALLER_SAVED 1,5,6,7,10,11,12,13,14,15,16,17,28,29,30,31
#define STACK_BITS 12
#define MOST_HARTS 8

.globl _start, handle_trap, enter_user_mode, enter_supervisor_mode, semihost

_start:
  csrr a0, mhartid
  slli t0, a0, STACK_BITS
  la sp, stacks_end
  sub sp, sp, t0
  j start_hart

.balign 4
handle_trap:
  addi sp, sp, -256
  .irp n, CALLER_SAVED
  STORE x\n, (8 * \n)(sp)
  .endr
  mv a0, ra
  call note_trap
  csrw mepc, a0
  .irp n, CALLER_SAVED
  LOAD x\n, (8 * \n)(sp)
  .endr
  addi sp, sp, 256
  mret

enter_user_mode:
  li t0, 0x1800
  csrc mstatus, t0
  csrw mepc, ra
  mret

enter_supervisor_mode:
  li t0, 0x1000
  csrc mstatus, t0
  srli t0, t0, 1
  csrs mstatus, t0
  csrw mepc, ra
  mret

.balign 16
.option norvc
semihost:
  slli x0, x0, 0x1f
  ebreak
  srai x0, x0, 7
  ret

.bss
.balign 16
  .zero MOST_HARTS << STACK_BITS
stacks_end:
