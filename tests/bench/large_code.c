// About 200 KB of hot, branchy code: 4,096 small functions that are called through a table, and a few atomics.
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>

#ifndef SCALE
#define SCALE 10
#endif
#ifndef SHRINK
#define SHRINK 0
#endif

// clang-format off
#define BY_8(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7)
#define BY_64(X, n) BY_8(X, n##0) BY_8(X, n##1) BY_8(X, n##2) BY_8(X, n##3) \
                    BY_8(X, n##4) BY_8(X, n##5) BY_8(X, n##6) BY_8(X, n##7)
#define BY_512(X, n) BY_64(X, n##0) BY_64(X, n##1) BY_64(X, n##2) BY_64(X, n##3) \
                     BY_64(X, n##4) BY_64(X, n##5) BY_64(X, n##6) BY_64(X, n##7)
#define EACH(X) BY_512(X, 00) BY_512(X, 01) BY_512(X, 02) BY_512(X, 03) \
                BY_512(X, 04) BY_512(X, 05) BY_512(X, 06) BY_512(X, 07)

#define DEFINE(n)                                         \
  static uint32_t step_##n(uint32_t x) {                  \
    for (int i = 0; i <= (n) % 3; i++) {                  \
      x = x & 1U << (n) % 29 ? x * 5 + (n) : x ^ x >> 7;  \
    }                                                     \
    return x + (n) * 40503U;                              \
  }
#define NAME(n) step_##n,
EACH(DEFINE)
static uint32_t (*const volatile steps[])(uint32_t) = {EACH(NAME)};
// clang-format on

int main(void) {
  static atomic_uint total;
  uint32_t x = 1;
  for (int round = 0; round < 150 * SCALE >> SHRINK; round++) {
    for (unsigned i = 0; i < sizeof steps / sizeof steps[0]; i++) {
      x = steps[i](x);
#ifdef __riscv_atomic
      if (i % 16 == 0) atomic_fetch_add(&total, x);
#endif
    }
  }
  printf("large_code %08lx\n", (unsigned long)(x ^ total));
  return 0;
}
