// Simulated time, from the timer that all hosts share. Linux's own clocks start a little later.
#include <endian.h>
#include <stdio.h>
#include <time.h>

#include "library.h"

enum { BILLION = 1000000000 };

static uint64_t ticks_per_second(void) {
  static _Atomic uint32_t known;
  if (known != 0) return known;
  uint32_t cell = 0;
  FILE* file = fopen("/proc/device-tree/cpus/timebase-frequency", "rb");
  if (file == NULL || fread(&cell, sizeof cell, 1, file) != 1) weir_fail("the time needs /proc and /sys to be mounted");
  fclose(file);
  return known = be32toh(cell);
}

uint64_t weir_ticks(void) {
  uint64_t ticks = 0;
  __asm__ volatile("rdtime %0" : "=r"(ticks));
  return ticks;
}

uint64_t weir_time_ns(void) {
  const uint64_t rate = ticks_per_second();
  return (unsigned __int128)weir_ticks() * BILLION / rate;
}

void weir_sleep_until(uint64_t tick) {
  const uint64_t rate = ticks_per_second();
  for (uint64_t now = 0; (now = weir_ticks()) < tick;) {
    const uint64_t left = tick - now;
    nanosleep(&(struct timespec){(time_t)(left / rate), (long)(left % rate * BILLION / rate)}, NULL);
  }
}
