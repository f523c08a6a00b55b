// The lightweight kernel of a host that runs MPI or Portals. It runs with interrupts off, and keeps nothing on its
// stack while a process runs.
#pragma once

#include <stddef.h>

#include <weir/abi/job.h>
#include <weir/common.h>
#include <weir/portals_core.h>

#include "../../runtime/process/calls.h"

#define READ_CSR(name)                                     \
  __extension__({                                          \
    uint64_t csr_value;                                    \
    __asm__ volatile("csrr %0, " #name : "=r"(csr_value)); \
    csr_value;                                             \
  })
#define WRITE_CSR(name, value) __asm__ volatile("csrw " #name ", %0" : : "r"((uint64_t)(value)))

#define LAUNCHER(name) WEIR_REGISTER(WEIR_LAUNCHER_BASE, WEIR_LAUNCHER_##name)

enum { REG_PC = 0, REG_A0 = 10, REG_A1 = 11, REG_A7 = 17 };
enum { TIMER_INTERRUPT = 1 << 7, NIC_INTERRUPT = 1 << 11 };

// What the kernel keeps for a process, beside the launcher's record of it.
struct process {
  struct weir_task* task;
  struct portals_interface* ni;  // in host mode, once it is open
  uint32_t mailbox;              // in NIC mode, once it is open
  uint32_t heap_end;
  bool rung;
  uint64_t deadline;
  uint64_t floating[33];  // with fcsr
};

extern struct weir_job* job;
extern struct process processes[WEIR_MOST_PROCESSES];
extern struct process* current;

static inline uint32_t index_of(const struct process* process) { return (uint32_t)(process - processes); }

static inline bool owns(const struct process* process, uint64_t address, uint64_t bytes, bool to_write) {
  const struct weir_process* map = &process->task->process;
  return address >= (to_write ? map->writable : map->start) && address <= map->end && bytes <= map->end - address;
}

// start.S
_Noreturn void resume(struct weir_task* task);
void save_floating(uint64_t* registers);
void load_floating(const uint64_t* registers);

// main.c. Memory is zero, and is never given back. Null if none is left.
void* allocate(size_t bytes);

// scheduler.c. The current process has the state that it is to be left in.
_Noreturn void run_next(void);
void protect(const struct process* process);

// posts.c
uint64_t post_for_process(uint64_t descriptor);
