// The lightweight kernel, which runs static Linux programs. It runs in machine mode with interrupts off, on one core at
// a time, and keeps nothing on a stack while a thread runs.
#pragma once

#include <stddef.h>

#include <weir/abi/job.h>
#include <weir/abi/linux.h>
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

// The launcher reads the kernel's memory.
#define TELL_LAUNCHER(name, value)                                     \
  do {                                                                 \
    __asm__ volatile("" : : : "memory");                               \
    WEIR_REGISTER(WEIR_LAUNCHER_BASE, WEIR_LAUNCHER_##name) = (value); \
    __asm__ volatile("" : : : "memory");                               \
  } while (0)

enum { REG_PC = 0, REG_RA = 1, REG_SP = 2, REG_TP = 4, REG_A0 = 10, REG_A1, REG_A2, REG_A7 = 17 };
enum { SOFTWARE_INTERRUPT = 1 << 3, TIMER_INTERRUPT = 1 << 7, NIC_INTERRUPT = 1 << 11 };
enum { ECALL_BYTES = 4 };

struct process {
  struct weir_task* task;
  struct portals_interface* ni;  // in host mode, once it is open
  uint32_t mailbox;              // in NIC mode, once it is open
  bool has_left;

  // areas.c
  struct area* areas;
  uint32_t area_count;
  uint32_t area_room;
  uint64_t heap_end;
  // pages.c
  uint64_t* page_table;
  uint32_t page_changes;
  uint32_t code_changes;

  uint32_t threads;
  uint32_t threads_made;
  uint64_t cycles_of_ended_threads;

  // signals.c
  struct action* actions;
  uint64_t pending;
  uint64_t alarm;
  uint64_t alarm_interval;
};

enum wait { FOR_DOORBELL, FOR_FUTEX, FOR_TIME, FOR_SIGNAL, FOR_RETRY };

struct thread {
  struct weir_thread shown;
  void* kernel_stack;  // of its core
  struct process* process;
  uint64_t allowed_cores;
  uint64_t turn;  // among those that are ready, or that wait for one futex
  uint64_t deadline;
  enum wait wait;
  bool rung;
  uint64_t cycles_used;
  uint64_t counted_since;

  uint64_t pending;
  uint64_t blocked;
  bool restores_mask;  // after sigsuspend()
  uint64_t mask_to_restore;
  uint64_t signal_stack;
  uint64_t signal_stack_bytes;
  uint64_t fault_frame;  // the last that it was given for a fault, until its handler returns

  uint64_t awaited;         // a futex, or a set of signals
  uint64_t awaited_detail;  // the futex's bits, or where the signal's facts or the time that is left are to go
  uint64_t cleared_at_exit;
  char name[16];
  uint64_t floating[33];  // with fcsr
};

struct core {
  struct thread* running;
  struct thread* floats_of;
  const struct process* mapped;
  uint32_t page_changes;  // of that process, which it has seen
  uint32_t code_changes;
  uint64_t slice_end;
  bool is_idle;
  bool must_look_again;  // at its alarm
  void* stack;
};

extern struct weir_job* job;
extern struct process processes[WEIR_MOST_PROCESSES];
extern struct core cores[WEIR_MOST_CORES];
// Of the core that is in the kernel.
extern struct core* core;
extern struct thread* thread;
extern struct process* current;

static inline uint32_t index_of(const struct process* process) { return (uint32_t)(process - processes); }
static inline struct thread* thread_at(uint32_t address) { return (struct thread*)(uintptr_t)address; }
static inline struct weir_public_page* public_page(void) { return (void*)(uintptr_t)job->public_page; }

// NOLINTBEGIN(bugprone-macro-parentheses): `each` is declared.
#define FOR_EACH_THREAD(each) \
  for (struct thread* each = thread_at(job->first_thread); each != NULL; each = thread_at(each->shown.next))
// NOLINTEND(bugprone-macro-parentheses)

// Where the kernel finds those bytes of a process. Null unless they are all its own.
static inline void* memory_of(const struct process* process, uint64_t address, uint64_t bytes, bool to_write) {
  const struct weir_process* map = &process->task->process;
  const bool is_owned =
      address >= (to_write ? map->writable : map->start) && address <= map->end && bytes <= map->end - address;
  return is_owned ? (void*)(address + map->to_physical) : NULL;
}

#define READABLE(type, address) ((const type*)memory_of(current, address, sizeof(type), false))
#define WRITABLE(type, address) ((type*)memory_of(current, address, sizeof(type), true))

// start.S
_Noreturn void resume(struct thread* next);
void save_floating(uint64_t* registers);
void load_floating(const uint64_t* registers);

// main.c. Memory is zero, and is never given back. If none is left, try_to_allocate() gives null, and allocate() ends
// the run.
void* try_to_allocate(size_t bytes);
void* allocate(size_t bytes);

// cores.c
void enter_kernel(void);
void leave_kernel(void);
void interrupt_core(struct core* other);
void acknowledge_interrupt(void);
void set_alarm(uint64_t deadline);

// scheduler.c
void make_ready(struct thread* ready);
// These two are for the current thread, and take effect when its call returns.
void start_waiting(enum wait wait, uint64_t deadline);
void yield(void);
void set_state(struct thread* changed, enum weir_thread_state state);
uint64_t cycles_used_by(const struct thread* user);
// Goes on with the current thread if it still runs, and else with the next.
_Noreturn void go_on(void);

// threads.c
void start_process(struct process* process);
_Noreturn void end_process(uint32_t code);
// The current thread for 0. Null if the current process has no such thread.
struct thread* find_thread(uint64_t id);
uint32_t id_of_process(const struct process* process);
uint32_t id_of_thread(const struct thread* named);

// signals.c
void take_fault(uint64_t cause);
void signal_process(struct process* process, unsigned number);
void deliver_signal(void);
static inline bool has_signal(void) { return ((thread->pending | current->pending) & ~thread->blocked) != 0; }

// memory.c
uint64_t bytes_ever_used(void);

// clocks.c
enum clock { REAL_TIME, MONOTONIC, PROCESS_TIME, THREAD_TIME, REAL_TIME_COARSE = 5, ATOMIC_TIME = 11 };
void ring_alarm(struct process* process);
// For a sleep that a signal ends.
void report_time_left(const struct thread* sleeper);
// Of a struct timespec that counts from now, or from the start of a clock. Gives an error, or 0.
int64_t read_deadline(uint64_t address, bool is_absolute, uint64_t clock, uint64_t* deadline);

// linux_calls.c. Each call gets its arguments, and gives its result.
int64_t serve_linux_call(uint64_t number, const uint64_t* arguments);
int64_t forward(enum linux_call number, const uint64_t arguments[6]);
int64_t missing(enum linux_call number);
#define LINUX_CALL(name) int64_t linux_##name(__attribute__((unused)) const uint64_t* arguments)
#define DECLARE_LINUX_CALL(name, number) LINUX_CALL(name);
LINUX_KERNEL_CALLS(DECLARE_LINUX_CALL)
#define SAME_CALL(name, other) LINUX_CALL(name) __attribute__((alias("linux_" #other)))

// job_calls.c
uint64_t serve_job_call(uint64_t number, uint64_t first, uint64_t second);
