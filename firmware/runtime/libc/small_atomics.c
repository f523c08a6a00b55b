// RISC-V has no atomic instructions for 1 or 2 bytes, and GCC 12 calls these in their place. They work on the whole
// word.
#include <stdbool.h>
#include <stdint.h>

#include "glue.h"

#ifdef __riscv_atomic

// Stores `desired` if the object holds `expected`, and returns what it held.
static uint32_t swap_part(volatile void* object, uint32_t mask, uint32_t expected, uint32_t desired, int order) {
  volatile uint32_t* word = (volatile uint32_t*)((uintptr_t)object & -(uintptr_t)4);
  const unsigned shift = (uintptr_t)object % 4 * 8;
  const bool is_relaxed = order == __ATOMIC_RELAXED;
  for (uint32_t old = is_relaxed ? *word : __atomic_load_n(word, __ATOMIC_SEQ_CST);;) {
    const uint32_t held = old >> shift & mask;
    const uint32_t changed = old ^ (held ^ desired) << shift;
    if (held != expected) return held;
    if (is_relaxed ? __atomic_compare_exchange_n(word, &old, changed, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)
                   : __atomic_compare_exchange_n(word, &old, changed, true, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
      return held;
  }
}

// The compiler has its own idea of functions with these names, so they get them only in the assembler.
#define ATOMIC(result, name, bytes, ...)                                                           \
  REPLACEABLE result weir_atomic_##name##bytes(__VA_ARGS__) __asm__("__atomic_" #name "_" #bytes); \
  result weir_atomic_##name##bytes(__VA_ARGS__)

#define UPDATE(type, bytes, name, result)                                           \
  ATOMIC(type, name, bytes, volatile void* object, type operand, int order) {       \
    for (type old = 0, held = 0;; old = held) {                                     \
      held = (type)swap_part(object, (type)UINT32_MAX, old, (type)(result), order); \
      if (held == old) return old;                                                  \
    }                                                                               \
  }

// NOLINTBEGIN(bugprone-macro-parentheses): a type cannot be in parentheses.
#define ATOMICS_OF(type, bytes)                                                                           \
  UPDATE(type, bytes, exchange, operand)                                                                  \
  UPDATE(type, bytes, fetch_add, old + operand)                                                           \
  UPDATE(type, bytes, fetch_sub, old - operand)                                                           \
  UPDATE(type, bytes, fetch_and, (old & operand))                                                         \
  UPDATE(type, bytes, fetch_or, old | operand)                                                            \
  UPDATE(type, bytes, fetch_xor, old ^ operand)                                                           \
  ATOMIC(bool, compare_exchange, bytes, volatile void* object, type* expected, type desired, int order) { \
    const type wanted = *expected;                                                                        \
    *expected = (type)swap_part(object, (type)UINT32_MAX, wanted, desired, order);                        \
    return *expected == wanted;                                                                           \
  }
// NOLINTEND(bugprone-macro-parentheses)

ATOMICS_OF(uint8_t, 1)
ATOMICS_OF(uint16_t, 2)

#endif
