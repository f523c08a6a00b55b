// The vectors, and the right answer. It is worked out with no message and none of the code that is being checked.
#include "reduction.h"

// Plain random numbers would take a product, an `and` and an `or` to the same constant whichever hosts were left out.
static inline uint32_t element(const struct reduction* reduction, uint32_t seed, uint32_t rank, uint32_t index) {
  uint64_t random = ((uint64_t)seed << 32 | (rank * ELEMENTS + index + 1)) * 0x9e3779b97f4a7c15;
  random = (random ^ random >> 32) * 0xbf58476d1ce4e5b9;
  const uint32_t value = random >> 32;
  if (reduction->operation == OP_PRODUCT) return value | 1;
  if (reduction->operation != OP_AND && reduction->operation != OP_OR) return value;
  const uint32_t rare_bit = (uint32_t)(value / 32 % reduction->group.size < 16) << value % 32;
  return reduction->operation == OP_OR ? rare_bit : ~rare_bit;
}

void make_vector(struct reduction* reduction, uint32_t seed) {
  for (uint32_t i = 0; i < ELEMENTS; i++) reduction->vector[i] = element(reduction, seed, reduction->group.rank, i);
}

uint32_t expected_element(const struct reduction* reduction, uint32_t seed, uint32_t index) {
  const enum operation operation = reduction->operation;
  uint32_t result = element(reduction, seed, 0, index);
  for (uint32_t rank = 1; rank < reduction->group.size; rank++) {
    const uint32_t value = element(reduction, seed, rank, index);
    if (operation == OP_SUM) result += value;
    if (operation == OP_PRODUCT) result *= value;
    if (operation == OP_MIN && (int32_t)value < (int32_t)result) result = value;
    if (operation == OP_MAX && (int32_t)value > (int32_t)result) result = value;
    if (operation == OP_AND) result &= value;
    if (operation == OP_OR) result |= value;
    if (operation == OP_XOR) result ^= value;
  }
  return result;
}
