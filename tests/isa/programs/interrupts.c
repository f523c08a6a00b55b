#include "harness.h"

static void timer_breaks_into_a_loop(void) {
  const uint32_t start = MTIME[0];
  set_timer(500);
  CSR_SET(mstatus, STATUS_MIE);
  while (last_trap.count == 0) continue;
  CSR_CLEAR(mstatus, STATUS_MIE);
  CHECK(trapped(INTERRUPT | TIMER));
  CHECK(MTIME[0] - start >= 500);
  CHECK(pending_interrupts() == 0);
}

static void software_comes_before_timer(void) {
  set_timer(0);
  MSIP[0] = 1;
  while (pending_interrupts() != (SOFTWARE_BIT | TIMER_BIT)) continue;
  CSR_SET(mstatus, STATUS_MIE);
  CSR_CLEAR(mstatus, STATUS_MIE);
  CHECK(last_trap.count == 2 && last_trap.cause == (INTERRUPT | TIMER));
  last_trap.count = 0;
}

static void user_mode_cannot_mask_them(void) {
  MSIP[0] = 1;
  CSR_WRITE(mstatus, 0);
  enter_user_mode();
  CHECK(trapped(INTERRUPT | SOFTWARE));
  RUN("ecall");
  CSR_CLEAR(mstatus, STATUS_MIE);
}

// Only the software interrupt's slot leads to the handler.
__asm__(".text; .balign 64; vectors: .option push; .option norvc; j fail; j fail; j fail; j handle_trap; .option pop");
extern char vectors[];

static void vectored_mode_picks_a_slot(void) {
  CSR_WRITE(mtvec, vectors + 1);
  MSIP[0] = 1;
  CSR_SET(mstatus, STATUS_MIE);
  CHECK(trapped(INTERRUPT | SOFTWARE));
}

// The software interrupt's slot traps at once, and the exception leads back into the test.
__asm__(".text; .balign 64; calling: .option push; .option norvc; j after_call; j fail; j fail; ecall; .option pop");
extern char calling[];

static void a_slot_may_begin_with_a_trap(void) {
  const uintptr_t usual = CSR_READ(mtvec);
  CSR_CLEAR(mstatus, STATUS_MIE);
  CSR_WRITE(mtvec, calling + 1);
  MSIP[0] = 1;
  RUN("csrsi mstatus, 8; 1: j 1b; after_call:");
  MSIP[0] = 0;
  CSR_WRITE(mtvec, usual);
  CHECK(CSR_READ(mcause) == 11);
}

int main(void) {
  CSR_WRITE(mie, SOFTWARE_BIT | TIMER_BIT);
  timer_breaks_into_a_loop();
  software_comes_before_timer();
  user_mode_cannot_mask_them();
  vectored_mode_picks_a_slot();
  a_slot_may_begin_with_a_trap();
  return 0;
}
