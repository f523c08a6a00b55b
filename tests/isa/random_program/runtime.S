// The fixed part of a random program. Every trap appends the hart's state to a log (see log.py), and at the end the
// data area and the log go to standard output. No register is reserved.

#if __riscv_xlen == 64
#define LOAD ld
#define STORE sd
#else
#define LOAD lw
#define STORE sw
#endif

#define MSIP 0x2000000
#define MTIMECMP 0x2004000
#define RECORD_BYTES (70 * 8)
#define LOG_BYTES (32 << 20)
#define NONZERO_REGISTERS 1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31

// An `ecall`, then a hint (`lui x0`) that carries the checkpoint's number.
.macro CHECKPOINT number
  ecall
  .insn 4, (\number << 12) | 0x37
.endm

.macro SEMIHOST operation
  li a0, \operation
  .option push
  .option norvc
  .balign 16
  slli x0, x0, 0x1f
  ebreak
  srai x0, x0, 7
  .option pop
.endm

.text
.globl _start
_start:
  la t0, trap
  csrw mtvec, t0
  li t0, 0x6000  // the floating-point unit is on
  csrw mstatus, t0
  jal quiet_clint
  li t0, 0x88
  csrw mie, t0
  li t0, -1  // PMP entry 8 allows whatever entries 0 to 3 do not match
  csrw pmpaddr8, t0
  li t0, 0x1f
  csrw pmpcfg2, t0
  csrw fcsr, zero
  la x31, data
  .irp n, 0,NONZERO_REGISTERS
  fld f\n, (256 + 8 * \n)(x31)
  LOAD x\n, (8 * \n)(x31)
  .endr
  j random_code

quiet_clint:
  li t1, MSIP
  sw zero, (t1)
  li t1, MTIMECMP
  li t2, -1
  sw t2, 4(t1)
  ret

.balign 4
trap:
  csrw mscratch, t0
  LOAD t0, log_cursor
  .irp n, NONZERO_REGISTERS
  STORE x\n, (8 * \n)(t0)
  .endr
  csrr t1, mscratch
  STORE t1, (8 * 5)(t0)

  li t1, 0x6000
  csrrs s0, mstatus, t1
  .irp n, 0,NONZERO_REGISTERS
  fsd f\n, (8 * (32 + \n))(t0)
  .endr
  frcsr t1
  csrw mstatus, s0
  csrr s1, mcause
  csrr s2, mepc
  csrr t2, mtval
  STORE t1, (8 * 64)(t0)
  STORE s0, (8 * 65)(t0)
  STORE s1, (8 * 66)(t0)
  STORE s2, (8 * 67)(t0)
  STORE t2, (8 * 68)(t0)

  bltz s1, interrupt
  li t1, 1
  beq s1, t1, fetch_fault
  lw t1, 4(s2)
  sw t1, (8 * 69)(t0)
  li t1, 3
  bne s1, t1, skip_instruction
  csrw mtval, zero  // which may have been either zero or the address
  STORE zero, (8 * 68)(t0)
  li t2, 0x1800  // `ebreak` returns to machine mode
  csrs mstatus, t2
skip_instruction:
  lbu t2, (s2)
  addi s2, s2, 2
  andi t2, t2, 3
  bne t2, t1, resume
  addi s2, s2, 2
  j resume
fetch_fault:
  mv s2, ra
  j resume
interrupt:
  jal quiet_clint
resume:
  csrw mepc, s2
  addi t1, t0, RECORD_BYTES
  STORE t1, log_cursor, t2
  .irp n, 1,6,7,8,9,18,5
  LOAD x\n, (8 * \n)(t0)
  .endr
  mret

finish:
  csrw mie, zero
  la a1, open_block
  SEMIHOST 0x01
  mv s0, a0
  la a2, data
  la a3, data_end
  jal write
  la a2, log
  LOAD a3, log_cursor
  jal write
#if __riscv_xlen == 64
  la a1, exit_block
#else
  li a1, 0x20026
#endif
  SEMIHOST 0x18

// Writes the bytes from a2 up to a3 to the file s0.
write:
  la a1, write_block
  sub a4, a3, a2
  STORE s0, (a1)
  STORE a2, (__riscv_xlen / 8)(a1)
  STORE a4, (__riscv_xlen / 4)(a1)
  SEMIHOST 0x05
  sub a2, a3, a0
  bnez a0, write  // a full pipe cuts QEMU's writes short
  ret

.data
.balign 8192
guarded_data:
  .fill 2048, 4, 0x89abcdef
guarded_code:
  .rept 512
  .4byte 0x13, 0x13, 0x13, 0x8067  // nop, nop, nop, ret
  .endr
log_cursor: .dc.a log
open_block: .dc.a console_name, 4, 3
write_block: .dc.a 0, 0, 0
exit_block: .dc.a 0x20026, 0
console_name: .asciz ":tt"

.bss
.balign 4096
  .zero 4096
stack_top:
log:
  .zero LOG_BYTES

.text
