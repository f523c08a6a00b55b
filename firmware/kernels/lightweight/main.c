// Booting, and traps.
#include "../../runtime/services.h"
#include "entry.h"
#include "transport.h"

_Static_assert(WEIR_SERVICES_BOOT_RECORD == 8 && WEIR_OS_SYSTEM_CALL == 4 &&
                   offsetof(struct thread, kernel_stack) == 288,
               "start.S");

enum { USER_CALL = 8, FLOATING_POINT_ON = 0x2000, ALL_COUNTERS = 7, ALL_RIGHTS_IN_RANGE = 0x1f };

struct weir_job* job;
struct process processes[WEIR_MOST_PROCESSES];
_Alignas(16) char kernel_stacks[WEIR_MOST_CORES][1 << KERNEL_STACK_SHIFT];

void trap_entry(void);
void trap_entry_for_one_core(void);

void* try_to_allocate(size_t bytes) {
  bytes = (bytes + 63) & ~(size_t)63;
  if (bytes > job->memory_end - job->memory) return NULL;
  job->memory += (uint32_t)bytes;
  return (void*)(job->memory - bytes);
}

void* allocate(size_t bytes) {
  void* memory = try_to_allocate(bytes);
  while (memory == NULL) TELL_LAUNCHER(OUT_OF_MEMORY, 1);
  return memory;
}

_Noreturn void kernel_main(struct weir_job* record) {
  const uint64_t hart = READ_CSR(mhartid);
  WRITE_CSR(mtvec, record->cores == 1 ? trap_entry_for_one_core : trap_entry);
  WRITE_CSR(mstatus, FLOATING_POINT_ON);
  WRITE_CSR(mcounteren, ALL_COUNTERS);
  WRITE_CSR(pmpaddr0, UINT64_MAX);  // The page tables are all the protection there is.
  WRITE_CSR(pmpcfg0, ALL_RIGHTS_IN_RANGE);
  job = record;
  enter_kernel();
  core->stack = kernel_stacks[hart + 1] - 16;
  if (hart == 0) {
    if (job->has_network) transport_boot();
    for (uint32_t i = 0; i < job->count; ++i) {
      processes[i].task = &job->tasks[i];
      start_process(&processes[i]);
    }
  }
  go_on();
}

static void serve_call(void) {
  uint64_t* registers = thread->shown.registers;
  const uint64_t number = registers[REG_A7];
  WEIR_REGISTER(COSTS_BASE, WEIR_OS_SYSTEM_CALL) = 0;
  registers[REG_PC] += ECALL_BYTES;
  registers[REG_A0] = number >= CALL_PORTALS ? serve_job_call(number, registers[REG_A0], registers[REG_A1])
                                             : (uint64_t)serve_linux_call(number, &registers[REG_A0]);
}

_Noreturn void handle_trap(void) {
  const uint64_t cause = READ_CSR(mcause);
  enter_kernel();
  if (thread->shown.state == WEIR_THREAD_EXITED) {
    // Its process ended on another core.
  } else if (cause == USER_CALL) {
    serve_call();
  } else if ((int64_t)cause >= 0) {
    take_fault(cause);
  } else if (1U << (cause & 31) == NIC_INTERRUPT) {
    transport_serve(true);
  } else if (1U << (cause & 31) == TIMER_INTERRUPT) {
    yield();
  } else {
    acknowledge_interrupt();
  }
  go_on();
}
