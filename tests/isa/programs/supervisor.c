// Supervisor mode's interrupts, and the ways in which machine mode keeps control of it.
#include "paging.h"

#define WINDOW ((uintptr_t)0x40000000)

static struct table root;
static volatile uint32_t word = 42;
static volatile uintptr_t causes[4];
static volatile unsigned taken;

__attribute__((interrupt("supervisor"), aligned(4))) static void on_interrupt(void) {
  const uintptr_t cause = CSR_READ(scause);
  causes[taken++] = cause;
  CSR_CLEAR(sie, 1 << (cause & 15));
}

static void delegated_interrupts_come_in_order_and_only_below_machine_mode(void) {
  const uintptr_t all = 1 << SUPERVISOR_SOFTWARE | 1 << SUPERVISOR_TIMER;
  CSR_WRITE(stvec, on_interrupt);
  CSR_WRITE(mideleg, all);
  CSR_WRITE(sie, UINTPTR_MAX);
  CHECK(CSR_READ(mie) == all);
  CSR_SET(mip, all);
  CSR_SET(mstatus, STATUS_SIE | STATUS_MIE);
  CHECK(taken == 0 && CSR_READ(sip) == all);
  enter_supervisor_mode();
  CHECK(taken == 2 && causes[0] == (INTERRUPT | SUPERVISOR_SOFTWARE) && causes[1] == (INTERRUPT | SUPERVISOR_TIMER));
  RUN("ecall");
  CSR_CLEAR(mip, all);
}

static uintptr_t pending(void) { return CSR_READ(sip); }

static void set_compare(uint32_t ticks) {
  CSR_WRITE(0x14d, ticks);
#if __riscv_xlen == 32
  CSR_WRITE(0x15d, 0);
#endif
}

static void stimecmp_wakes_a_hart_if_machine_mode_allows_it(void) {
  enter_supervisor_mode();
  (void)CSR_READ(0x14d);
  CHECK(trapped(ILLEGAL));
  RUN("ecall");
  CSR_WRITE(mcounteren, 2);
#if __riscv_xlen == 32
  CSR_WRITE(0x31a, INTERRUPT);
#else
  CSR_WRITE(0x30a, INTERRUPT);
#endif
  enter_supervisor_mode();
  CSR_CLEAR(sstatus, STATUS_SIE);
  const uint32_t due = CSR_READ(time) + 100000;
  set_compare(due);
  CSR_SET(sie, 1 << SUPERVISOR_TIMER);
  while (pending() == 0) RUN("wfi");
  CHECK(CSR_READ(time) >= due && taken == 2);
  CSR_SET(sstatus, STATUS_SIE);
  CHECK(taken == 3 && causes[2] == (INTERRUPT | SUPERVISOR_TIMER));
  set_compare(UINT32_MAX);
  CHECK(CSR_READ(sip) == 0);
  RUN("ecall");
}

static void machine_mode_can_trap_what_supervisor_mode_does(void) {
  CSR_SET(mstatus, STATUS_TVM | STATUS_TSR);
  enter_supervisor_mode();
  RUN("sfence.vma");
  CHECK(trapped(ILLEGAL));
  (void)CSR_READ(satp);
  CHECK(trapped(ILLEGAL));
  RUN("sret");
  CHECK(trapped(ILLEGAL));
  (void)CSR_READ(mstatus);
  CHECK(trapped(ILLEGAL));
  RUN("ecall");
  CSR_CLEAR(mstatus, STATUS_TVM | STATUS_TSR);
}

static void machine_mode_can_borrow_the_page_table(void) {
  const int top = FEWEST_LEVELS - 1;
  root.entries[index_of(RAM_START, top)] = root.entries[index_of(WINDOW, top)] = leaf_for(RAM_START, top, PTE_ALL);
  use_table(&root, FEWEST_LEVELS);
  volatile uint32_t* alias = (volatile uint32_t*)((uintptr_t)&word - RAM_START + WINDOW);
  CSR_CLEAR(mstatus, STATUS_MPP);
  CSR_SET(mstatus, STATUS_MPP_SUPERVISOR | STATUS_MPRV);
  *alias += 1;
  CSR_CLEAR(mstatus, STATUS_MPRV);
  CHECK(word == 43 && last_trap.count == 0);
}

int main(void) {
  delegated_interrupts_come_in_order_and_only_below_machine_mode();
  stimecmp_wakes_a_hart_if_machine_mode_allows_it();
  machine_mode_can_trap_what_supervisor_mode_does();
  machine_mode_can_borrow_the_page_table();
  return 0;
}
