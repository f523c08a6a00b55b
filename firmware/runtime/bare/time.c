// Semihosting tells the date in whole seconds, and the time since the start in ticks.
#include <semihost.h>

#include "../libc/clocks.h"

uint64_t weir_time_ns(void) {
  const uint64_t ticks = sys_semihost_elapsed(), hertz = sys_semihost_tickfreq();
  return ticks / hertz * BILLION + ticks % hertz * BILLION / hertz;
}

time_t weir_start_date(void) {
  static time_t date = -1;
  if (date < 0) {
    const time_t passed = (time_t)(weir_time_ns() / BILLION);
    date = (time_t)sys_semihost_time() - passed;
  }
  return date;
}
