// Processes take turns: one runs until it waits, yields or has used up its slice.
#include <weir/abi/seastar.h>
#include <weir/seastar/mailbox.h>

#include "transport.h"

enum { READ = 1, WRITE = 2, EXECUTE = 4, TOP_OF_RANGE = 8, POWER_OF_TWO = 24 };
enum { CLINT_COMPARE = 0x4000 };

static uint64_t aligned_range(uint64_t address, uint64_t bytes) { return (address | (bytes / 2 - 1)) >> 2; }

// Its code, its data and heap, its stack, the doorbells and its own mailbox. Nothing else.
void protect(const struct process* process) {
  const struct weir_process* map = &process->task->process;
  WRITE_CSR(pmpaddr0, map->start >> 2);
  WRITE_CSR(pmpaddr1, map->writable >> 2);
  WRITE_CSR(pmpaddr2, process->heap_end >> 2);
  WRITE_CSR(pmpaddr3, map->stack_limit >> 2);
  WRITE_CSR(pmpaddr4, map->end >> 2);
  WRITE_CSR(pmpaddr5, aligned_range((uintptr_t)job->doorbells, sizeof job->doorbells));
  WRITE_CSR(pmpaddr6, aligned_range(process->mailbox, SEASTAR_MAILBOX_BYTES));
  const uint64_t data = TOP_OF_RANGE | READ | WRITE;
  const uint64_t mailbox = process->mailbox != 0 ? POWER_OF_TWO | READ | WRITE : 0;
  WRITE_CSR(pmpcfg0, (TOP_OF_RANGE | READ | EXECUTE) << 8 | data << 16 | data << 32 |
                         (uint64_t)(POWER_OF_TWO | READ) << 40 | mailbox << 48);
}

static void set_alarm(uint64_t deadline) {
  WRITE_CSR(mie, NIC_INTERRUPT | (deadline != NO_DEADLINE ? TIMER_INTERRUPT : 0));
  if (deadline == NO_DEADLINE) return;
  const uint64_t now = read_cycles();
  const uint64_t cycles = deadline > now ? weir_min(deadline - now, job->clock_hertz * 3600) : 0;
  const uint64_t ticks = cycles / job->clock_hertz * job->timer_hertz +
                         cycles % job->clock_hertz * job->timer_hertz / job->clock_hertz + 1;
  *(volatile uint64_t*)(WEIR_CLINT_BASE + CLINT_COMPARE) = READ_CSR(time) + ticks;
}

// Several processes may share a doorbell. Each looks for itself whether it was meant.
static void answer_doorbells(void) {
  for (uint32_t bell = 0; bell < weir_min(job->count, (uint32_t)WEIR_DOORBELLS); ++bell) {
    if (job->doorbells[bell] == 0) continue;
    job->doorbells[bell] = 0;
    for (uint32_t i = bell; i < job->count; i += WEIR_DOORBELLS) processes[i].rung = true;
  }
}

static bool can_run(const struct process* process) {
  if (process->task->state != WEIR_TASK_WAITING) return process->task->state == WEIR_TASK_READY;
  return process->rung || read_cycles() >= process->deadline;
}

_Noreturn static void run(struct process* process) {
  if (process != current) {
    if (current != NULL) save_floating(current->floating);
    load_floating(process->floating);
    protect(process);
    current = process;
    job->current = index_of(process);
  }
  if (process->task->state == WEIR_TASK_WAITING) process->rung = false;
  process->task->state = WEIR_TASK_RUNNING;
  set_alarm(job->count > 1 ? read_cycles() + job->slice_cycles : NO_DEADLINE);
  resume(process->task);
}

// The NIC rings without an interrupt in NIC mode, so this polls the doorbells.
static void idle(void) {
  uint64_t deadline = NO_DEADLINE;
  bool any_waits = false;
  for (uint32_t i = 0; i < job->count; ++i) {
    if (job->tasks[i].state != WEIR_TASK_WAITING) continue;
    any_waits = true;
    deadline = weir_min(deadline, processes[i].deadline);
  }
  set_alarm(deadline);
  if (!any_waits) {
    driver_wait();
    return;
  }
  uint32_t rung = read_and_reserve(job->doorbells);
  for (uint32_t bell = 1; bell < weir_min(job->count, (uint32_t)WEIR_DOORBELLS); ++bell) rung |= job->doorbells[bell];
  if (rung == 0) wait_for_write();
  if (READ_CSR(mip) & NIC_INTERRUPT) transport_serve(false);
}

_Noreturn void run_next(void) {
  for (;; idle()) {
    answer_doorbells();
    uint32_t next = current != NULL ? index_of(current) + 1 : 0;
    for (uint32_t tried = 0; tried < job->count; ++tried, ++next) {
      if (next == job->count) next = 0;
      if (can_run(&processes[next])) run(&processes[next]);
    }
  }
}
