#pragma once

#include <stdbool.h>
#include <stdint.h>

// Both ends belong to it, so that it can hold every key.
struct key_range {
  int32_t first;
  int32_t last;
};

static inline bool in_range(const struct key_range* range, int32_t key) {
  return range->first <= key && key <= range->last;
}

// The stream is the table. The handler answers each request with its records that are in range.
struct select_args {
  struct key_range range;
  uint32_t request_bytes;
};
