// The operations on vectors, where nearly all the time of a long reduction goes.
#include <string.h>

#include "group.h"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types, names and expressions in `a` and `b`.

// It works out a block of results before it stores any, so that the core need not wait for a load or a sum.
#define COMBINER(name, T, BLOCK, result)                                              \
  static void name(void* to, const void* first, const void* second, uint32_t bytes) { \
    T* out = to;                                                                      \
    const T *left = first, *right = second;                                           \
    const T* const end = out + bytes / sizeof(T);                                     \
    const T* const blocks_end = end - bytes / sizeof(T) % BLOCK;                      \
    for (; out != blocks_end; out += BLOCK, left += BLOCK, right += BLOCK) {          \
      T block[BLOCK];                                                                 \
      _Pragma("GCC unroll 8") for (int i = 0; i < BLOCK; i++) {                       \
        const T a = left[i], b = right[i];                                            \
        block[i] = (result);                                                          \
      }                                                                               \
      _Pragma("GCC unroll 8") for (int i = 0; i < BLOCK; i++) out[i] = block[i];      \
    }                                                                                 \
    while (out != end) {                                                              \
      const T a = *left++, b = *right++;                                              \
      *out++ = (result);                                                              \
    }                                                                                 \
  }

#define ORDER(name, T)                      \
  COMBINER(max_##name, T, 4, a > b ? a : b) \
  COMBINER(min_##name, T, 4, a < b ? a : b)

// Signed and unsigned integers differ only in their order.
#define INTEGERS(bits)                                 \
  ORDER(int##bits, int##bits##_t)                      \
  ORDER(uint##bits, uint##bits##_t)                    \
  COMBINER(sum_##bits, uint##bits##_t, 4, a + b)       \
  COMBINER(prod_##bits, uint##bits##_t, 2, 1U * a * b) \
  COMBINER(land_##bits, uint##bits##_t, 1, a&& b)      \
  COMBINER(lor_##bits, uint##bits##_t, 1, a || b)      \
  COMBINER(lxor_##bits, uint##bits##_t, 1, !a != !b)   \
  COMBINER(band_##bits, uint##bits##_t, 4, a& b)       \
  COMBINER(bor_##bits, uint##bits##_t, 4, a | b)       \
  COMBINER(bxor_##bits, uint##bits##_t, 4, a ^ b)

#define REALS(T)                 \
  ORDER(T, T)                    \
  COMBINER(sum_##T, T, 8, a + b) \
  COMBINER(prod_##T, T, 8, a* b)

#define WINNER(beats) a.value beats b.value || (a.value == b.value && a.index < b.index) ? a : b
#define PAIRS(T, alignment)                                      \
  struct __attribute__((packed, aligned(alignment))) T##_index { \
    T value;                                                     \
    int32_t index;                                               \
  };                                                             \
  COMBINER(maxloc_##T, struct T##_index, 1, WINNER(>))           \
  COMBINER(minloc_##T, struct T##_index, 1, WINNER(<))

INTEGERS(8)
INTEGERS(16)
INTEGERS(32)
INTEGERS(64)
REALS(float)
REALS(double)
PAIRS(int16_t, 2)
PAIRS(int32_t, 4)
PAIRS(int64_t, 4)
PAIRS(float, 4)
PAIRS(double, 4)

#define OF_INTEGERS(name, bits)                                                                             \
  {[COLLECTIVE_MAX] = max_##name##bits, [COLLECTIVE_MIN] = min_##name##bits, [COLLECTIVE_SUM] = sum_##bits, \
   [COLLECTIVE_PROD] = prod_##bits,     [COLLECTIVE_LAND] = land_##bits,     [COLLECTIVE_LOR] = lor_##bits, \
   [COLLECTIVE_LXOR] = lxor_##bits,     [COLLECTIVE_BAND] = band_##bits,     [COLLECTIVE_BOR] = bor_##bits, \
   [COLLECTIVE_BXOR] = bxor_##bits}
#define OF_REALS(T) \
  {[COLLECTIVE_MAX] = max_##T, [COLLECTIVE_MIN] = min_##T, [COLLECTIVE_SUM] = sum_##T, [COLLECTIVE_PROD] = prod_##T}
#define OF_PAIRS(T) {[COLLECTIVE_MAX] = maxloc_##T, [COLLECTIVE_MIN] = minloc_##T}
// NOLINTEND(bugprone-macro-parentheses)

combiner* const combiners[COLLECTIVE_TYPES][COLLECTIVE_OPERATIONS] = {
    [COLLECTIVE_INT8] = OF_INTEGERS(int, 8),      [COLLECTIVE_INT16] = OF_INTEGERS(int, 16),
    [COLLECTIVE_INT32] = OF_INTEGERS(int, 32),    [COLLECTIVE_INT64] = OF_INTEGERS(int, 64),
    [COLLECTIVE_UINT8] = OF_INTEGERS(uint, 8),    [COLLECTIVE_UINT16] = OF_INTEGERS(uint, 16),
    [COLLECTIVE_UINT32] = OF_INTEGERS(uint, 32),  [COLLECTIVE_UINT64] = OF_INTEGERS(uint, 64),
    [COLLECTIVE_FLOAT] = OF_REALS(float),         [COLLECTIVE_DOUBLE] = OF_REALS(double),
    [COLLECTIVE_INT16_INDEX] = OF_PAIRS(int16_t), [COLLECTIVE_INT32_INDEX] = OF_PAIRS(int32_t),
    [COLLECTIVE_INT64_INDEX] = OF_PAIRS(int64_t), [COLLECTIVE_FLOAT_INDEX] = OF_PAIRS(float),
    [COLLECTIVE_DOUBLE_INDEX] = OF_PAIRS(double),
};

// A floating-point register moves twice as much as the others, and changes no bits.
#if __riscv_flen == 64
typedef double __attribute__((may_alias)) word;
#else
typedef uint32_t __attribute__((may_alias)) word;
#endif

struct collective_packet* copy_packet(void* to, const struct collective_packet* packet) {
  enum { BLOCK = 16 };
  const uint32_t bytes = sizeof *packet + packet->length;
  const word *from = (const word*)packet, *end = from + bytes / sizeof(word);
  word* out = to;
  for (; end - from >= BLOCK; from += BLOCK, out += BLOCK) {
    word block[BLOCK];
#pragma GCC unroll 16
    for (int i = 0; i < BLOCK; i++) block[i] = from[i];
#pragma GCC unroll 16
    for (int i = 0; i < BLOCK; i++) out[i] = block[i];
  }
  while (from != end) *out++ = *from++;
  if (bytes % sizeof(word) != 0) memcpy(out, from, bytes % sizeof(word));
  return to;
}
