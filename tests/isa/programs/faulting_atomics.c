// An AMO faults as a store, though it also loads. QEMU 7.2 reports a load.
#include "reservation.h"

static _Alignas(8) volatile uint32_t words[2] = {1, 2};

static void swap(uintptr_t address) { __asm__ volatile("amoswap.w x0, x0, (%0)" ::"r"(address) : "memory"); }

int main(void) {
  const uintptr_t address = (uintptr_t)words;
  swap(address + 2);
  CHECK(trapped(STORE_MISALIGNED) && last_trap.value == address + 2);
  load_reserved((void*)(address + 2));
  CHECK(trapped(LOAD_MISALIGNED));
  swap(RAM_END);
  CHECK(trapped(STORE_FAULT) && last_trap.value == RAM_END);

  CSR_WRITE(pmpaddr0, address >> 2);
  CSR_SET(pmpcfg0, PMP_NA4 | PMP_READ | PMP_LOCK);
  swap(address);
  CHECK(trapped(STORE_FAULT));
  CHECK(load_reserved(words) == 1);
  store_conditional(words, 0);
  CHECK(trapped(STORE_FAULT));
  CHECK(words[0] == 1 && words[1] == 2);
  return 0;
}
