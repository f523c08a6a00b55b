// What a kind of image tells the C library of time.
#pragma once

#include <stdint.h>
#include <time.h>

#define BILLION 1000000000L

// Since the start.
uint64_t weir_time_ns(void);

// The date of the start, in seconds.
time_t weir_start_date(void);
