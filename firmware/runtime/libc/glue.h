#pragma once

#include <stdbool.h>
#include <stdint.h>

// A program may define a function of the same name for itself.
#define REPLACEABLE __attribute__((weak))

static inline uint32_t address_of(const volatile void* pointer) { return (uint32_t)(uintptr_t)pointer; }

// Whether all that sbrk() gives is zero, so that calloc() need not write it. An image's run-time may say so.
bool weir_new_heap_is_zero(void);
