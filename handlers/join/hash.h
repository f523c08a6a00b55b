// The bit vector and the table hash apart. With one function, every false positive would land in a bucket in use.
#pragma once

#include <stdint.h>

// Multiplicative hashing, scaled to 0 .. count - 1 with no division.
static inline uint32_t hash_below(int32_t key, uint32_t multiplier, uint32_t count) {
  return (uint32_t)((uint64_t)((uint32_t)key * multiplier) * count >> 32);
}

// The multipliers are the fractions of the golden ratio and of the root of 2, which spread runs of keys evenly.
static inline uint32_t bit_of(int32_t key, uint32_t bits) { return hash_below(key, 0x9e3779b9U, bits); }
static inline uint32_t bucket_of(int32_t key, uint32_t buckets) { return hash_below(key, 0x6a09e667U, buckets); }
