#include "reservation.h"

enum { DELAY = 1000 };  // 100 us

static _Alignas(4096) volatile uint32_t flag;

void other_hart(uintptr_t id) {
  CSR_WRITE(mie, TIMER_BIT);
  set_timer(DELAY);
  RUN("wfi");
  CSR_WRITE(mie, 0);
  flag = id;
}

int main(void) {
  RUN("wrs.nto");  // nothing is reserved, so it does not wait

  int wakes = 0;
  for (; load_reserved(&flag) == 0; wakes++) RUN("wrs.nto");
  CHECK(wakes == 1 && MTIME[0] >= DELAY && MTIME[0] < DELAY + 200);

  load_reserved(&flag);
  RUN("wrs.sto");  // nobody writes, so it times out

  // An interrupt ends the wait even while interrupts are off.
  CSR_WRITE(mie, TIMER_BIT);
  set_timer(DELAY);
  load_reserved(&flag);
  RUN("wrs.nto");
  CHECK(pending_interrupts() & TIMER_BIT);
  CHECK(last_trap.count == 0);
  return 0;
}
