// Four harts count in three ways, and then pass a software interrupt round.
#include <stdatomic.h>

#include "reservation.h"

enum { HARTS = 4, STEPS = 500 };

static atomic_uint by_amo, lock, finished;
static volatile uint32_t by_reservation, under_lock, visitors;

static void count(void) {
  for (int step = 0; step < STEPS; step++) {
    by_amo++;
    while (!store_conditional(&by_reservation, load_reserved(&by_reservation) + 1)) continue;
    while (atomic_exchange(&lock, 1)) continue;
    under_lock++;
    atomic_store(&lock, 0);
  }
  finished++;
}

static void await_interrupt(uintptr_t id) {
  CSR_WRITE(mie, SOFTWARE_BIT);
  while (!(pending_interrupts() & SOFTWARE_BIT)) RUN("wfi");
  MSIP[id] = 0;
  RUN("fence");
}

void other_hart(uintptr_t id) {
  count();
  await_interrupt(id);
  visitors = visitors << 4 | id;
  RUN("fence");
  MSIP[(id + 1) % HARTS] = 1;
}

int main(void) {
  count();
  while (finished != HARTS) continue;
  CHECK(by_amo == HARTS * STEPS && by_reservation == HARTS * STEPS && under_lock == HARTS * STEPS);
  MSIP[1] = 1;
  await_interrupt(0);
  CHECK(visitors == 0x123);
  return 0;
}
