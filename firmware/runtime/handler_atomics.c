// RV32 has atomic instructions for 4 bytes only. For 8 bytes the compiler calls these, which take a lock.
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#if __riscv_xlen == 32

enum { LOCKS = 64 };

// A holder that loses its CPU gets it back, since those that spin use up their slices.
static atomic_uint* lock(const volatile void* object) {
  static atomic_uint locks[LOCKS];
  atomic_uint* chosen = &locks[(uintptr_t)object / 8 % LOCKS];
  while (atomic_exchange(chosen, 1) != 0) continue;
  return chosen;
}

// The compiler has its own idea of functions with these names, so they get them only in the assembler.
#define ATOMIC(result, name, ...)                                         \
  result weir_atomic_##name(__VA_ARGS__) __asm__("__atomic_" #name "_8"); \
  result weir_atomic_##name(__VA_ARGS__)

#define UPDATE(name, result)                                            \
  ATOMIC(uint64_t, name, volatile uint64_t* object, uint64_t operand) { \
    atomic_uint* held = lock(object);                                   \
    const uint64_t old = *object;                                       \
    *object = (result);                                                 \
    atomic_store(held, 0);                                              \
    return old;                                                         \
  }

UPDATE(store, operand)
UPDATE(exchange, operand)
UPDATE(fetch_add, old + operand)
UPDATE(fetch_sub, old - operand)
UPDATE(fetch_and, (old & operand))
UPDATE(fetch_or, old | operand)
UPDATE(fetch_xor, old ^ operand)

ATOMIC(uint64_t, load, const volatile uint64_t* object) {
  atomic_uint* held = lock(object);
  const uint64_t value = *object;
  atomic_store(held, 0);
  return value;
}

ATOMIC(bool, compare_exchange, volatile uint64_t* object, uint64_t* expected, uint64_t desired) {
  atomic_uint* held = lock(object);
  const uint64_t old = *object;
  const bool same = old == *expected;
  if (same) *object = desired;
  atomic_store(held, 0);
  *expected = old;
  return same;
}

// Clang calls these instead, for a plain use of an _Atomic variable.
#define SIZED(result, name, ...)                                                                \
  result weir_sized_##name(size_t bytes, void* object, __VA_ARGS__) __asm__("__atomic_" #name); \
  result weir_sized_##name(size_t bytes, void* object, __VA_ARGS__)

SIZED(void, load, void* value) {
  atomic_uint* held = lock(object);
  memcpy(value, object, bytes);
  atomic_store(held, 0);
}

SIZED(void, store, const void* value) {
  atomic_uint* held = lock(object);
  memcpy(object, value, bytes);
  atomic_store(held, 0);
}

SIZED(void, exchange, const void* value, void* old) {
  char copy[bytes];  // The two may be the same place.
  memcpy(copy, value, bytes);
  atomic_uint* held = lock(object);
  memcpy(old, object, bytes);
  memcpy(object, copy, bytes);
  atomic_store(held, 0);
}

SIZED(bool, compare_exchange, void* expected, const void* desired) {
  atomic_uint* held = lock(object);
  const bool same = memcmp(object, expected, bytes) == 0;
  same ? memcpy(object, desired, bytes) : memcpy(expected, object, bytes);
  atomic_store(held, 0);
  return same;
}

#endif
