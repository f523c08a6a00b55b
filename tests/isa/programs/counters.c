#include "harness.h"

enum { CYCLE = 1, TIME = 2, INSTRET = 4 };

// Runs instructions that leave readings in %0 and %1, with `input` in %2.
#define READINGS(instructions, input) \
  __asm__ volatile("" instructions : "=&r"(first), "=&r"(second) : "r"((uintptr_t)(input)) : "memory")

static uintptr_t first, second;

static void every_instruction_counts_once(void) {
  READINGS("csrr %0, minstret; nop; nop; csrr %1, instret", 0);
  CHECK(second - first == 3);
  READINGS("csrr %0, minstret; mv %1, %2; 1: addi %1, %1, -1; bnez %1, 1b; csrr %1, minstret", 1000);
  CHECK(second - first == 2002);
  READINGS("csrr %0, mcycle; nop; nop; csrr %1, cycle", 0);
  CHECK(second - first >= 3);
}

static void a_trapping_instruction_does_not_retire(void) {
  READINGS("la %0, 1f; csrw mtvec, %0; csrr %0, minstret; nop; ecall; nop; .balign 4; 1: csrr %1, minstret", 0);
  CHECK(second - first == 2);
  READINGS("la %0, 1f; csrw mtvec, %0; csrr %0, minstret; nop; lw x0, 0(%2); .balign 4; 1: csrr %1, minstret", RAM_END);
  CHECK(second - first == 2);
  CSR_WRITE(mtvec, handle_trap);
}

static void a_written_value_is_what_the_next_instruction_reads(void) {
  READINGS("csrw minstret, %2; csrr %0, minstret; csrr %1, minstret", 1000);
  CHECK(first == 1000 && second == 1001);
#if __riscv_xlen == 32
  READINGS("csrw minstret, %2; csrwi minstreth, 5; csrr %0, minstreth; csrr %1, minstreth", UINT32_MAX);
  CHECK(first == 5 && second == 6);
#endif
}

static void an_inhibited_counter_stands_still(void) {
  READINGS("csrw mcountinhibit, %2; csrr %0, minstret; csrr %1, mcycle", CYCLE | INSTRET);
  for (volatile int i = 0; i < 100; i++) continue;
  CHECK(CSR_READ(minstret) == first && CSR_READ(mcycle) == second);

  READINGS("csrw minstret, %2; csrw mcycle, %2; nop; csrr %0, minstret; csrr %1, mcycle", 77);
  CHECK(first == 77 && second == 77);

  // It goes on from where it stood, and each bit stops only its own counter.
  READINGS("csrw mcountinhibit, %2; csrr %0, minstret; csrr %1, minstret", CYCLE);
  CHECK((first == 77 || first == 78) && second == first + 1 && CSR_READ(mcycle) == 77);
  CSR_WRITE(mcountinhibit, INSTRET);
  READINGS("csrr %0, mcycle; csrr %1, mcycle", 0);
  CHECK(second > first);
  CSR_WRITE(mcountinhibit, 0);
}

static void user_mode_reads_what_mcounteren_allows(void) {
  for (uintptr_t allowed = 0; allowed <= (CYCLE | TIME | INSTRET); allowed++) {
    CSR_WRITE(mcounteren, allowed);
    enter_user_mode();
    CSR_READ(cycle);
    CHECK(trapped(ILLEGAL) == !(allowed & CYCLE));
    CSR_READ(time);
    CHECK(trapped(ILLEGAL) == !(allowed & TIME));
    CSR_READ(instret);
    CHECK(trapped(ILLEGAL) == !(allowed & INSTRET));
    RUN("ecall");
  }
}

static void the_time_csr_follows_mtime(void) {
  for (int i = 0; i < 300; i++) {
    const uint32_t before = MTIME[0];
    const uint32_t time = CSR_READ(time);
    CHECK(before <= time && time <= MTIME[0]);
  }
}

int main(void) {
  every_instruction_counts_once();
  a_trapping_instruction_does_not_retire();
  a_written_value_is_what_the_next_instruction_reads();
  an_inhibited_counter_stands_still();
  user_mode_reads_what_mcounteren_allows();
  the_time_csr_follows_mtime();
  return 0;
}
