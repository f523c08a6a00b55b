// The filter of the join: a key whose bit is clear is not in R.
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct bit_vector {
  uint8_t* bytes;
  uint32_t bits;
};

// Fibonacci hashing, scaled to 0 .. count - 1 with no division.
static inline uint32_t hash_below(int32_t key, uint32_t count) {
  return (uint32_t)((uint64_t)((uint32_t)key * 0x9e3779b1U) * count >> 32);
}

static inline void bit_vector_add(const struct bit_vector* vector, int32_t key) {
  const uint32_t bit = hash_below(key, vector->bits);
  vector->bytes[bit / 8] |= 1U << bit % 8;
}

static inline bool bit_vector_may_hold(const struct bit_vector* vector, int32_t key) {
  const uint32_t bit = hash_below(key, vector->bits);
  return vector->bytes[bit / 8] >> bit % 8 & 1;
}
