// For programs and handlers that drive one of their node's `devices`.
#pragma once

#include <stdint.h>

#include <weir/abi/devices.h>

// Waits until a register differs from `value`, and returns it. The register is read again whenever the interrupt
// output of any device on the node changes. The wait counts as polling.
static inline uint32_t weir_wait_while(const volatile uint32_t* device_register, uint32_t value) {
  for (;;) {
    uint32_t present;
    __asm__ volatile("lr.w %0, (%1)" : "=r"(present) : "r"(device_register) : "memory");
    if (present != value) return present;
    __asm__ volatile(".insn i SYSTEM, 0, x0, x0, 13");  // wrs.nto, which older assemblers lack
  }
}
