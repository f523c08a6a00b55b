// Four harts add to misaligned words, within lines and across them, and now and then reserve a neighbour's line.
#include <stdatomic.h>

#include "harness.h"

enum { HARTS = 4, ROUNDS = 2000, LINE = 64, WORDS = 3 };

static struct area {
  _Alignas(LINE) atomic_uint visits;
  char bytes[2 * LINE];
} areas[HARTS];
static atomic_uint finished;

static uint32_t add_one(const void* word) {
  uint32_t sum = 0;
  __asm__ volatile("lw %0, (%1); addi %0, %0, 1; sw %0, (%1)" : "=&r"(sum) : "r"(word) : "memory");
  return sum;
}

void other_hart(uintptr_t id) {
  static const unsigned offsets[WORDS] = {5, LINE - 2, LINE + 3};
  atomic_uint* const neighbour = &areas[(id + 1) % HARTS].visits;
  for (unsigned round = 1; round <= ROUNDS; round++) {
    for (int word = 0; word < WORDS; word++) CHECK(add_one((char*)&areas[id] + offsets[word]) == round);
    if (round % (20 + id) != 0) continue;
    unsigned seen = *neighbour;
    while (!atomic_compare_exchange_weak(neighbour, &seen, seen + 1)) continue;
  }
  atomic_fetch_add(&finished, 1);
}

int main(void) {
  other_hart(0);
  while (finished != HARTS) continue;
  for (unsigned id = 0; id < HARTS; id++) CHECK(areas[(id + 1) % HARTS].visits == ROUNDS / (20 + id));
  return 0;
}
