// The filter of the join: a key whose bit is clear is not in R.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "hash.h"

struct bit_vector {
  uint8_t* bytes;
  uint32_t bits;
};

static inline void bit_vector_add(const struct bit_vector* vector, int32_t key) {
  const uint32_t bit = bit_of(key, vector->bits);
  vector->bytes[bit / 8] |= 1U << bit % 8;
}

static inline bool bit_vector_may_hold(const struct bit_vector* vector, int32_t key) {
  const uint32_t bit = bit_of(key, vector->bits);
  return vector->bytes[bit / 8] >> bit % 8 & 1;
}
