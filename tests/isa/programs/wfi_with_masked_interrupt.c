#include "harness.h"

int main(void) {
  // Pending but not enabled in mie: it neither traps nor wakes, and the timer ends the wait.
  MSIP[0] = 1;
  CSR_WRITE(mie, TIMER_BIT);
  set_timer(1000);
  CSR_SET(mstatus, STATUS_MIE);
  RUN("wfi");
  CHECK(trapped(INTERRUPT | TIMER));
  CHECK(pending_interrupts() == SOFTWARE_BIT);

  // Enabled in mie but not in mstatus: it wakes without a trap.
  CSR_CLEAR(mstatus, STATUS_MIE);
  CSR_WRITE(mie, SOFTWARE_BIT);
  RUN("wfi");
  CHECK(last_trap.count == 0);
  return 0;
}
