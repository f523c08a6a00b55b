// Once the caches are warm, an access that straddles two lines still takes longer than an aligned one.
#include "harness.h"

static _Alignas(4096) char pages[2 * 4096];

static __attribute__((noinline)) uintptr_t cycles_to_copy(char* word) {
  const uintptr_t start = CSR_READ(mcycle);
  for (int i = 0; i < 100; i++) __asm__ volatile("lw t0, (%0); sw t0, (%0)" ::"r"(word) : "t0", "memory");
  return CSR_READ(mcycle) - start;
}

int main(void) {
  cycles_to_copy(&pages[4094]);
  CHECK(cycles_to_copy(&pages[4094]) >= cycles_to_copy(&pages[4092]) + 200);
  return 0;
}
