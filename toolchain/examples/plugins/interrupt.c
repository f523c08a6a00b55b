// A bare program, for `weir exec`, that sleeps until the CRC engine interrupts it.
#include <stdio.h>

#include <weir/device.h>

#include "registers.h"

#define CRC(name) (*(volatile uint32_t*)(WEIR_DEVICES_BASE + CRC_##name))

static volatile uint32_t crc;

__attribute__((interrupt, aligned(4))) static void on_interrupt(void) { crc = CRC(RESULT); }

int main(int argc, char** argv) {
  const unsigned long external_interrupt = 1 << 11;
  __asm__ volatile("csrw mtvec, %0; csrs mie, %1" : : "r"(on_interrupt), "r"(external_interrupt));
  for (const char* text = argv[argc - 1]; *text != '\0'; text++) *(volatile char*)&CRC(DATA) = *text;
  CRC(FINISH) = 1;
  // Interrupts are taken only after the wfi, so none can slip in before it.
  __asm__ volatile("wfi; csrsi mstatus, 8" : : : "memory");
  printf("crc %08x\n", (unsigned)crc);
  return 0;
}
