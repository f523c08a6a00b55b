// The system calls that the lightweight kernel has beyond Linux's. The number is in a7, and the arguments and the
// result are as for a function. So are the registers that a call keeps. Assembly includes this too.
#pragma once

#define CALL_PORTALS 2000  // host mode: (command, result); gives the status

#ifndef __ASSEMBLER__
#include <stdint.h>

enum system_call {
  CALL_OPEN = CALL_PORTALS + 1,  // (struct portals_answers, struct seastar_replies); in NIC mode gives the mailbox
  CALL_WAIT,                     // (deadline in cycles): until then, or until the doorbell has rung since the last wait
  CALL_BARRIER,                  // (whether it arrives now); gives whether the launcher has let the process through
  CALL_LEAVE,
  CALL_SERVICE,      // (struct weir_service_call)
  CALL_POST,         // (struct weir_work, another or null): gives them to the channel adapter
  CALL_CHARGE_DISK,  // (the length of a disk request)
};

#define CALL_REFUSED UINT64_MAX
#define NO_DEADLINE UINT64_MAX

static inline uint64_t system_call(unsigned number, uint64_t first, uint64_t second) {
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

static inline uint64_t nanoseconds_in(uint64_t cycles, uint64_t hertz) {
  const uint64_t billion = 1000000000;
  return cycles / hertz * billion + cycles % hertz * billion / hertz;
}

static inline uint64_t cycles_covering(uint64_t seconds, uint64_t nanoseconds, uint64_t hertz) {
  const uint64_t billion = 1000000000;
  return seconds * hertz + (nanoseconds * hertz + billion - 1) / billion;
}

// A later wait_for_write() returns once anything has written the word's line.
static inline uint32_t read_and_reserve(const volatile uint32_t* word) {
  uint32_t value = 0;
  __asm__ volatile("lr.w %0, (%1)" : "=r"(value) : "r"(word) : "memory");
  return value;
}

static inline void wait_for_write(void) { __asm__ volatile("wrs.nto" : : : "memory"); }
#endif
