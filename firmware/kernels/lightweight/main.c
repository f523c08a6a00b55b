// Booting, system calls and faults.
#include "../../runtime/services.h"
#include "costs.h"
#include "transport.h"

_Static_assert(WEIR_SERVICES_BOOT_RECORD == 8 && WEIR_OS_SYSTEM_CALL == 4 && CALL_PORTALS == 0 &&
                   offsetof(struct weir_task, registers) == 0,
               "start.S");

enum { USER_CALL = 8, ECALL_BYTES = 4, FLOATING_POINT_ON = 0x2000, ALL_COUNTERS = 7 };

struct weir_job* job;
struct process processes[WEIR_MOST_PROCESSES];
struct process* current;

void* allocate(size_t bytes) {
  bytes = (bytes + 63) & ~(size_t)63;
  if (bytes > job->memory_end - job->memory) return NULL;
  job->memory += (uint32_t)bytes;
  return (void*)(job->memory - bytes);
}

_Noreturn void kernel_main(struct weir_job* record) {
  job = record;
  for (uint32_t i = 0; i < job->count; ++i) {
    processes[i].task = &job->tasks[i];
    processes[i].heap_end = job->tasks[i].process.heap;
  }
  WRITE_CSR(mstatus, FLOATING_POINT_ON);
  WRITE_CSR(mcounteren, ALL_COUNTERS);
  WRITE_CSR(mie, NIC_INTERRUPT);
  transport_boot();
  run_next();
}

// The simulator trusts the kernel with all of the node's memory, so the kernel vouches for a process's addresses.
static uint32_t forward_service(uint64_t address) {
  if (address % 8 != 0 || !owns(current, address, sizeof(struct weir_service_call), false)) return UINT32_MAX;
  const struct weir_service_call* call = (const struct weir_service_call*)address;
  switch (call->service) {
    case WEIR_SERVICE_EXIT:
    case WEIR_SERVICE_TRAP:
    case WEIR_SERVICE_ABORT:
      return UINT32_MAX;
    case WEIR_SERVICE_NEXT_HOP:
      return call_service(call);
    default:
      if (call->length != 0 && !owns(current, call->address, call->length, false)) return UINT32_MAX;
      return call->name == 0 || owns(current, call->name, 1, false) ? call_service(call) : UINT32_MAX;
  }
}

static bool others_have_exited(void) {
  for (uint32_t i = 0; i < job->count; ++i) {
    if (&processes[i] != current && job->tasks[i].state != WEIR_TASK_EXITED) return false;
  }
  return true;
}

_Noreturn static void end_process(uint32_t code) {
  if (code == 0) {
    current->ni = NULL;
    if (current->mailbox != 0) transport_close(current);
    if (others_have_exited()) transport_finish();
  }
  current->task->state = WEIR_TASK_EXITED;
  __asm__ volatile("" : : : "memory");
  LAUNCHER(EXIT) = code;
  run_next();
}

static uint64_t grow_heap(uint64_t end) {
  if (end < current->heap_end || end > current->task->process.heap_end) return CALL_REFUSED;
  current->heap_end = (uint32_t)end;
  protect(current);
  return 0;
}

static uint64_t serve(uint64_t number, uint64_t first, uint64_t second) {
  struct weir_task* task = current->task;
  switch (number) {
    case CALL_OPEN:
      return first <= UINT32_MAX && second <= UINT32_MAX ? driver_open(current, (uint32_t)first, (uint32_t)second)
                                                         : CALL_REFUSED;
    case CALL_WAIT:
      current->deadline = first;
      task->state = WEIR_TASK_WAITING;
      return 0;
    case CALL_YIELD:
      task->state = WEIR_TASK_READY;
      return 0;
    case CALL_BARRIER:
      if (first) LAUNCHER(BARRIER) = 1;
      return !task->in_barrier;
    case CALL_GROW:
      return grow_heap(first);
    case CALL_SERVICE:
      return forward_service(first);
    case CALL_POST:
      return post_for_process(first);
    case CALL_CHARGE_DISK:
      if (task->process.mtu != 0) WEIR_REGISTER(WEIR_OS_BASE, WEIR_OS_DISK_REQUEST) = (uint32_t)first;
      return 0;
    case CALL_EXIT:
      end_process((uint32_t)first);
    default:
      return CALL_REFUSED;
  }
}

_Noreturn void handle_trap(void) {
  const uint64_t cause = READ_CSR(mcause);
  struct weir_task* task = current->task;
  uint64_t* registers = task->registers;
  if (cause == USER_CALL) {
    WEIR_REGISTER(COSTS_BASE, WEIR_OS_SYSTEM_CALL) = 0;
    registers[REG_A0] = serve(registers[REG_A7], registers[REG_A0], registers[REG_A1]);
    registers[REG_PC] += ECALL_BYTES;
  } else if ((int64_t)cause >= 0) {
    for (;;) LAUNCHER(FAULT) = 1;
  } else if (1U << (cause & 31) == NIC_INTERRUPT) {
    transport_serve(true);
  } else {
    task->state = WEIR_TASK_READY;  // its slice is over
  }
  if (task->state == WEIR_TASK_RUNNING) resume(task);
  run_next();
}
