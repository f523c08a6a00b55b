// Each tick of the supervisor's timer sets the next, while the hart computes. QEMU's real time would make them late.
#include "paging.h"

enum { PERIOD = 300, TICKS = 12 };

static volatile uint32_t due;
static volatile unsigned ticks;

static void set_next(void) {
  due = CSR_READ(time) + PERIOD;
  CSR_WRITE(0x14d, due);
}

__attribute__((interrupt("supervisor"), aligned(4))) static void on_tick(void) {
  CHECK((uint32_t)CSR_READ(time) - due < PERIOD / 10);
  ++ticks;
  set_next();
}

int main(void) {
  CSR_WRITE(stvec, on_tick);
  CSR_WRITE(mideleg, 1 << SUPERVISOR_TIMER);
  CSR_WRITE(mcounteren, 2);
#if __riscv_xlen == 32
  CSR_WRITE(0x31a, INTERRUPT);
  CSR_WRITE(0x15d, 0);
#else
  CSR_WRITE(0x30a, INTERRUPT);
#endif
  enter_supervisor_mode();
  set_next();
  CSR_SET(sie, 1 << SUPERVISOR_TIMER);
  CSR_SET(sstatus, STATUS_SIE);
  for (volatile unsigned passes = 0; ticks < TICKS; ++passes) continue;
  CSR_CLEAR(sie, 1 << SUPERVISOR_TIMER);
  RUN("ecall");
  return 0;
}
