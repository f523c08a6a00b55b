// Writes tiny functions into memory, a halfword at a time, and calls them.
#pragma once

#include "harness.h"

enum { COMPRESSED_RETURN = 0x8082 };

static inline uint32_t add_to_argument(uint32_t amount) { return amount << 20 | 0x50513; }  // addi a0, a0, amount

static inline void put16(uintptr_t address, uint32_t bits) { *(volatile uint16_t*)address = (uint16_t)bits; }

static inline void put_adder(uintptr_t address, uint32_t amount) {
  put16(address, add_to_argument(amount));
  put16(address + 2, add_to_argument(amount) >> 16);
  put16(address + 4, COMPRESSED_RETURN);
}

static inline int call(uintptr_t address, int argument) { return ((int (*)(int))address)(argument); }
