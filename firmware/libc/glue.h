#pragma once

#include <stdint.h>

// A program may define a function of the same name for itself.
#define REPLACEABLE __attribute__((weak))

static inline uint32_t address_of(const void* pointer) { return (uint32_t)(uintptr_t)pointer; }

void weir_flush_streams(void);
