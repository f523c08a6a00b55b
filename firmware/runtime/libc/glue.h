#pragma once

#include <stdbool.h>
#include <stdint.h>

// A program may define a function of the same name for itself.
#define REPLACEABLE __attribute__((weak))

#ifdef WEIR_ON_LINUX
// A pointer does not fit 32 bits there. Its thread gets a number for it, which is good for the next few calls.
uint32_t weir_number_of(const volatile void* pointer);
void* weir_pointer_numbered(uint32_t number);
#define address_of weir_number_of
#else
static inline uint32_t address_of(const volatile void* pointer) { return (uint32_t)(uintptr_t)pointer; }
#endif

// Whether all that sbrk() gives is zero, so that calloc() need not write it. An image's run-time may say so.
bool weir_new_heap_is_zero(void);
