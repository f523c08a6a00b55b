#include "timer.h"

#include <weir/host.h>

enum { MTIMECMP = 0x4000, MTIME = 0xbff8 };

#define CLINT(offset) (*(volatile uint64_t*)(uintptr_t)(WEIR_CLINT_BASE + (offset)))

uint64_t weir_ticks(void) { return CLINT(MTIME); }

void weir_set_alarm(uint64_t tick) {
  uintptr_t core = 0;
  __asm__("csrr %0, mhartid" : "=r"(core));
  CLINT(MTIMECMP + 8 * core) = tick;
}

// The interrupt is enabled only around the wfi, which it ends without a trap.
void weir_sleep_until(uint64_t tick) {
  const uintptr_t timer_interrupt = 1 << 7;
  weir_set_alarm(tick);
  while (weir_ticks() < tick) __asm__ volatile("csrs mie, %0; wfi; csrc mie, %0" : : "r"(timer_interrupt));
}
