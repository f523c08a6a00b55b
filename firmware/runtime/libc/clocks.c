// picolibc's time() and clock() would call whatever a program names `gettimeofday` and `times`.
#include "clocks.h"

#include <sys/time.h>
#include <sys/times.h>

#include "glue.h"

static struct timespec date(void) {
  const uint64_t now = weir_time_ns();
  return (struct timespec){weir_start_date() + (time_t)(now / BILLION), (long)(now % BILLION)};
}

static clock_t ticks(void) { return (clock_t)(weir_time_ns() / (BILLION / CLOCKS_PER_SEC)); }

REPLACEABLE time_t time(time_t* result) {
  const time_t seconds = date().tv_sec;
  if (result != NULL) *result = seconds;
  return seconds;
}

REPLACEABLE int timespec_get(struct timespec* result, int base) {
  if (base != TIME_UTC) return 0;
  *result = date();
  return base;
}

REPLACEABLE int gettimeofday(struct timeval* result, void* zone) {
  (void)zone;
  const struct timespec now = date();
  if (result != NULL) *result = (struct timeval){now.tv_sec, now.tv_nsec / 1000};
  return 0;
}

REPLACEABLE clock_t clock(void) { return ticks(); }

REPLACEABLE clock_t times(struct tms* spent) {
  *spent = (struct tms){.tms_utime = ticks()};
  return spent->tms_utime;
}
