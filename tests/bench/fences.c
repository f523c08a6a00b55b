// Calls a function after each fence.i, as a loader or a JIT compiler does. The code does not change.
#include <stdio.h>

#ifndef SCALE
#define SCALE 10
#endif

static __attribute__((noinline)) unsigned fold(unsigned sum, unsigned value) { return sum * 31 + value; }

int main(void) {
  unsigned sum = 0;
  for (unsigned i = 0; i < 100000U * SCALE; i++) {
    __asm__ volatile(".insn i MISC_MEM, 1, zero, zero, 0" ::: "memory");
    sum = fold(sum, i);
  }
  printf("fences %08x\n", sum);
  return 0;
}
