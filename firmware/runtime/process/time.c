// Every clock tells simulated time, which starts at 0.
#include <errno.h>
#include <sched.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include <weir/process.h>

#include "../libc/clocks.h"
#include "../libc/posix.h"

time_t weir_start_date(void) { return 0; }

static struct timeval time_of_day(void) {
  const uint64_t now = weir_time_ns();
  return (struct timeval){(time_t)(now / BILLION), (suseconds_t)(now % BILLION / 1000)};
}

REPLACEABLE int clock_gettime(clockid_t clock, struct timespec* time) {
  (void)clock;
  const uint64_t now = weir_time_ns();
  *time = (struct timespec){(time_t)(now / BILLION), (long)(now % BILLION)};
  return 0;
}

REPLACEABLE int clock_getres(clockid_t clock, struct timespec* step) {
  (void)clock;
  if (step != NULL) *step = (struct timespec){0, 1};
  return 0;
}

REPLACEABLE int getrusage(int who, struct rusage* usage) {
  *usage = (struct rusage){.ru_maxrss = 0};
  if (who == RUSAGE_CHILDREN) return 0;
  usage->ru_utime = time_of_day();
  usage->ru_maxrss = (address_of(weir_posix_sbrk(0)) - weir_process->start) >> 10;
  return 0;
}

REPLACEABLE int nanosleep(const struct timespec* time, struct timespec* left) {
  (void)left;
  if (time->tv_sec < 0 || time->tv_nsec < 0 || time->tv_nsec >= BILLION) {
    errno = EINVAL;
    return -1;
  }
  weir_sleep_until(weir_time_ns() + time->tv_sec * BILLION + time->tv_nsec);
  return 0;
}

REPLACEABLE int usleep(useconds_t microseconds) {
  weir_sleep_until(weir_time_ns() + microseconds * 1000ULL);
  return 0;
}

REPLACEABLE unsigned sleep(unsigned seconds) {
  weir_sleep_until(weir_time_ns() + (uint64_t)seconds * BILLION);
  return 0;
}

REPLACEABLE int sched_yield(void) {
  weir_yield();
  return 0;
}
