// Straight-line code runs exactly up to the word that PMP denies, even if it ran whole before. QEMU 7.2 runs past it.
#include "code_buffer.h"

enum { STEPS = 40 };

static _Alignas(64) uint32_t code[STEPS + 1];

int main(void) {
  for (int step = 0; step < STEPS; step++) put_adder((uintptr_t)&code[step], 1);
  RUN("fence.i");
  CSR_SET(pmpcfg0, PMP_NA4 | PMP_READ);
  for (int denied = STEPS - 1; denied >= 0; denied--) {
    CSR_WRITE(pmpaddr0, (uintptr_t)&code[denied] >> 2);
    CHECK(call((uintptr_t)code, 0) == STEPS);
    enter_user_mode();
    CHECK(call((uintptr_t)code, 0) == denied);
    CHECK(trapped(FETCH_FAULT) && last_trap.pc == (uintptr_t)&code[denied]);
    RUN("ecall");
  }
  return 0;
}
