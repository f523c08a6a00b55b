#include "harness.h"

enum { SYS_WRITE0 = 0x04, SYS_EXIT_EXTENDED = 0x20, APPLICATION_EXIT = 0x20026, USER_ECALL = 8, SUPERVISOR_ECALL };

int main(void);

volatile struct trap last_trap;

static _Noreturn void leave(uintptr_t code) {
  const uintptr_t block[] = {APPLICATION_EXIT, code};
  for (;;) semihost(SYS_EXIT_EXTENDED, block);
}

void fail(const char* message) {
  semihost(SYS_WRITE0, message);
  leave(1);
}

static void stop_timer(void) { MTIMECMP[2 * CSR_READ(mhartid) + 1] = UINT32_MAX; }

void set_timer(uint32_t ticks_from_now) {
  volatile uint32_t* compare = &MTIMECMP[2 * CSR_READ(mhartid)];
  compare[0] = MTIME[0] + ticks_from_now;
  compare[1] = 0;
}

bool trapped(uintptr_t cause) {
  const bool once = last_trap.count == 1;
  last_trap.count = 0;
  return once && last_trap.cause == cause;
}

// Returns where to resume.
uintptr_t note_trap(uintptr_t return_address) {
  const uintptr_t cause = CSR_READ(mcause);
  const uintptr_t pc = CSR_READ(mepc);
  if (cause == USER_ECALL || cause == SUPERVISOR_ECALL) {
    CSR_SET(mstatus, STATUS_MPP);
    return pc + 4;
  }
  last_trap.count++;
  last_trap.cause = cause;
  last_trap.pc = pc;
  last_trap.value = CSR_READ(mtval);
  if (cause == (INTERRUPT | SOFTWARE)) MSIP[CSR_READ(mhartid)] = 0;
  if (cause == (INTERRUPT | TIMER)) stop_timer();
  if (cause & INTERRUPT) return pc;
  if (cause == FETCH_FAULT) return return_address;
  return pc + ((*(const uint8_t*)pc & 3) == 3 ? 4 : 2);
}

__attribute__((weak)) void other_hart(uintptr_t id) { (void)id; }

_Noreturn void start_hart(uintptr_t id) {
  CSR_WRITE(mtvec, handle_trap);
  CSR_WRITE(pmpaddr1, UINTPTR_MAX);  // entry 0 is left for the test
  CSR_WRITE(pmpcfg0, (PMP_NAPOT | PMP_ALL) << 8);
  stop_timer();
  if (id == 0) leave(main());
  other_hart(id);
  for (;;) RUN("wfi");
}
