// The lightweight kernel's system calls. The number is in a7, and the arguments and the result are as for a function.
// So are the registers that a call keeps.
#pragma once

#include <stdint.h>

enum system_call {
  CALL_PORTALS,  // host mode: (command, result); gives the status
  CALL_OPEN,     // (struct portals_answers, struct seastar_replies); in NIC mode gives the mailbox
  CALL_WAIT,     // (deadline in cycles): until then, or until the doorbell has rung since the last wait
  CALL_YIELD,
  CALL_BARRIER,      // (whether it arrives now); gives whether the launcher has let the process through
  CALL_GROW,         // (the heap's new end)
  CALL_SERVICE,      // (struct weir_service_call)
  CALL_EXIT,         // (code)
  CALL_POST,         // (struct weir_work): gives it to the channel adapter
  CALL_CHARGE_DISK,  // (the length of a disk request)
};

#define CALL_REFUSED UINT64_MAX
#define NO_DEADLINE UINT64_MAX

static inline uint64_t system_call(enum system_call number, uint64_t first, uint64_t second) {
  register uint64_t a0 __asm__("a0") = first;
  register uint64_t a1 __asm__("a1") = second;
  register uint64_t a7 __asm__("a7") = number;
  __asm__ volatile("ecall"
                   : "+r"(a0), "+r"(a1), "+r"(a7)
                   :
                   : "memory", "t0", "t1", "t2", "t3", "t4", "t5", "t6", "a2", "a3", "a4", "a5", "a6");
  return a0;
}

static inline uint64_t read_cycles(void) {
  uint64_t cycles = 0;
  __asm__ volatile("rdcycle %0" : "=r"(cycles));
  return cycles;
}

// A later wait_for_write() returns once anything has written the word's line.
static inline uint32_t read_and_reserve(const volatile uint32_t* word) {
  uint32_t value = 0;
  __asm__ volatile("lr.w %0, (%1)" : "=r"(value) : "r"(word) : "memory");
  return value;
}

static inline void wait_for_write(void) { __asm__ volatile("wrs.nto" : : : "memory"); }
