// Two harts of a bare machine. The first fills a word, and tells the second in the way that HOW names.
#include <stdatomic.h>
#include <stdint.h>

#define SOFTWARE_INTERRUPT(hart) (((volatile uint32_t*)0x2000000)[hart])

enum { NOT_AT_ALL, FLAG, INTERRUPT };
#ifndef HOW
#define HOW FLAG
#endif

_Alignas(16) char stacks[2][1024];
volatile uint64_t tohost;
static volatile uint32_t word;
static atomic_uint is_full;
static const int how = HOW;

__asm__(".text\n.globl _start\n_start: la sp, stacks; addi t0, a0, 1; slli t0, t0, 10; add sp, sp, t0; tail start");

void start(uint32_t hart) {
  for (volatile int i = 0; i < 1000 + 5000 * (int)hart; i++) continue;
  if (hart == 0) {
    word = 1;  // fills
    if (how == FLAG) is_full = 1;
    if (how == INTERRUPT) SOFTWARE_INTERRUPT(1) = 1;
    for (;;) __asm__ volatile("wfi");
  }
  while (how == FLAG ? !is_full : how == INTERRUPT && !SOFTWARE_INTERRUPT(1)) continue;
  tohost = word;  // reads
}
