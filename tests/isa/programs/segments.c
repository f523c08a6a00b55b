// Linked with segments.ld.
#include "harness.h"

enum { WORDS = 2048, RUN_TO_LOAD = -0x100000 };

__attribute__((section(".moved"))) volatile uint32_t moved = 0x600dda7a;
__attribute__((section(".tail"))) volatile uint32_t tail[WORDS];
static volatile uint32_t zeros[WORDS];
static volatile uint32_t before_tail = 7;

int main(void) {
  CHECK(*(volatile uint32_t*)((uintptr_t)&moved + RUN_TO_LOAD) == 0x600dda7a);
  CHECK(moved == 0);
  CHECK(before_tail == 7);
  for (int i = 0; i < WORDS; i++) CHECK(zeros[i] == 0 && tail[i] == 0);
  return 0;
}
