// The arithmetic of a reduction, which hosts and switches share. Callers get a copy for each operation, so that the
// choice is made outside the loop.
#pragma once

#include <stdint.h>

#define ALWAYS_INLINE static inline __attribute__((always_inline))

#define EACH_OPERATION(DO) DO(OP_SUM) DO(OP_PRODUCT) DO(OP_MIN) DO(OP_MAX) DO(OP_AND) DO(OP_OR) DO(OP_XOR)

enum operation { OP_SUM, OP_PRODUCT, OP_MIN, OP_MAX, OP_AND, OP_OR, OP_XOR, OPERATIONS, OP_COPY };

ALWAYS_INLINE uint32_t apply(enum operation operation, uint32_t x, uint32_t y) {
  switch (operation) {
    case OP_SUM:
      return x + y;
    case OP_PRODUCT:
      return x * y;
    case OP_MIN:
      return (int32_t)x < (int32_t)y ? x : y;
    case OP_MAX:
      return (int32_t)x > (int32_t)y ? x : y;
    case OP_AND:
      return x & y;
    case OP_OR:
      return x | y;
    case OP_XOR:
      return x ^ y;
    default:
      return y;
  }
}

// out[i] = a[i] op b[i]. `out` may be `a`, so the compiler cannot itself move a load above a store; taking two elements
// at a time keeps loads from stalling an in-order pipeline.
ALWAYS_INLINE void combine(enum operation operation, uint32_t* out, const uint32_t* a, const uint32_t* b,
                           uint32_t count) {
  enum { STRIDE = 32 };
  const uint32_t* const end = b + count;
  for (; end - b >= STRIDE; out += STRIDE, a += STRIDE, b += STRIDE) {
#pragma GCC unroll 16
    for (int i = 0; i < STRIDE; i += 2) {
      const uint32_t even = apply(operation, a[i], b[i]);
      out[i + 1] = apply(operation, a[i + 1], b[i + 1]);
      out[i] = even;
    }
  }
  while (b != end) *out++ = apply(operation, *a++, *b++);
}
