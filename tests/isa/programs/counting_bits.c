// The word forms ignore the upper half, which QEMU 7.2's ctzw does not.
#include "harness.h"

#if __riscv_xlen == 64
#define WORD_FORM "w"
#else
#define WORD_FORM ""
#endif

#define COUNT(instruction, value)                                                               \
  ({                                                                                            \
    uintptr_t count_;                                                                           \
    __asm__ volatile(instruction WORD_FORM " %0, %1" : "=r"(count_) : "r"((uintptr_t)(value))); \
    count_;                                                                                     \
  })

int main(void) {
  for (int pass = 0; pass < 300; pass++) {
    CHECK(COUNT("ctz", 0xf000000000) == 32 && COUNT("clz", 0xf000000000) == 32 && COUNT("cpop", 0xf000000000) == 0);
    CHECK(COUNT("ctz", 0xf000000600) == 9 && COUNT("clz", 0xf000000600) == 21 && COUNT("cpop", 0xf000000600) == 2);
  }
  return 0;
}
