#pragma once

#include "harness.h"

static inline uint32_t load_reserved(volatile void* word) {
  uint32_t value;
  __asm__ volatile("lr.w %0, (%1)" : "=r"(value) : "r"(word) : "memory");
  return value;
}

// Whether it succeeded.
static inline bool store_conditional(volatile void* word, uint32_t value) {
  uintptr_t failed;
  __asm__ volatile("sc.w %0, %2, (%1)" : "=r"(failed) : "r"(word), "r"(value) : "memory");
  return !failed;
}
