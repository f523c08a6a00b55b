// Another hart writes the reserved word without changing it. QEMU compares values, so it cannot run this.
#include "reservation.h"

enum { NOTHING, WORD, BYTE, MISALIGNED, AMO, PAIR, KINDS, ROUNDS = 3 * KINDS, VALUE = 0x07070707 };

// Each has a page to itself.
static _Alignas(4096) volatile uint32_t words[1024] = {[15] = VALUE, [16] = VALUE};
static _Alignas(4096) volatile int asked;
static _Alignas(4096) volatile int done;
static volatile uint32_t* const word = &words[16];

void other_hart(uintptr_t id) {
  (void)id;
  for (int round = 1; round <= ROUNDS; round++) {
    while (asked != round) continue;
    RUN("fence");
    const int kind = round % KINDS;
    if (kind == NOTHING) CHECK(*word == VALUE);
    if (kind == WORD) *word = VALUE;
    if (kind == BYTE) ((volatile uint8_t*)word)[3] = (uint8_t)VALUE;
    if (kind == MISALIGNED) __asm__ volatile("sw %0, -2(%1)" ::"r"(VALUE), "r"(word) : "memory");
    if (kind == AMO) __atomic_fetch_add(word, 0, __ATOMIC_RELAXED);
    if (kind == PAIR) CHECK(store_conditional(word, load_reserved(word)));
    RUN("fence");
    done = round;
  }
}

int main(void) {
  for (int round = 1; round <= ROUNDS; round++) {
    CHECK(load_reserved(word) == VALUE);
    RUN("fence");
    asked = round;
    while (done != round) continue;
    RUN("fence");
    CHECK(store_conditional(word, VALUE) == (round % KINDS == NOTHING));
  }
  return 0;
}
