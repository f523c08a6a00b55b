// The timer of a program that has its host to itself.
#pragma once

#include <stdint.h>

// The first tick that is not before that time.
uint64_t weir_ticks_covering(uint64_t nanoseconds);
// The calling core's timer interrupt is pending from then on.
void weir_set_alarm(uint64_t tick);
