// The run-time of every node: each hart turns events into calls, and runs cooperative threads between them.
#pragma once

#include <weir/abi/cluster.h>
#include <weir/host.h>

#define LINE_BYTES 64
#define OWNER_OF(pointer, type, member) ((type*)((char*)(pointer) - offsetof(type, member)))

// Runs on a hart's own stack, and must not block. `event` is null if a hart posted the action.
struct action {
  void (*run)(struct action*, const struct weir_event* event);
  struct action* next;
};

// Runs on a thread, and may block.
struct task {
  void (*run)(struct task*);
  struct task* next;
};

struct thread {
  struct action resume;
  void* stack_pointer;
  struct thread* next;  // in a list of waiting or of spare threads
  struct task* task;
  uint32_t hart;
};

// ---- Harts

uint32_t hart_count(void);

static inline uint32_t this_hart(void) {
  uintptr_t hart;
  __asm__("mv %0, gp" : "=r"(hart));  // it starts as 0, and nothing else uses it
  return (uint32_t)hart;
}

// Sets all harts of this node going. Each runs at most `threads` tasks at once.
_Noreturn void runtime_run(uint32_t threads);

// From any hart of the node. One hart's actions run in the order in which it posted them.
void hart_post(uint32_t hart, struct action* action);

// ---- Threads, which stay on their hart

// Tasks start in order, as threads come free.
void task_start(struct task* task);

struct thread* this_thread(void);

// Returns once the thread's `resume` action has run.
void thread_block(void);

// From an action: runs a blocked thread of this hart until it blocks again.
static inline void thread_resume(struct thread* thread) { thread->resume.run(&thread->resume, NULL); }

// ---- The adapter

extern weir_node this_node;

static inline struct weir_place place_of(const void* data) {
  return (struct weir_place){this_node, (uint32_t)(uintptr_t)data};
}

static inline uint16_t queue_of(uint32_t hart) { return (uint16_t)(hart + 1); }

static inline struct weir_signal signal_for(uint32_t hart, const struct action* action) {
  return (struct weir_signal){this_node, queue_of(hart), (uint32_t)(uintptr_t)action};
}

static inline void post(const struct weir_command* command) {
  __asm__ volatile("" : : "r"(command) : "memory");
  WEIR_REGISTER(WEIR_CLUSTER_BASE, WEIR_CLUSTER_POST) = (uint32_t)(uintptr_t)command;
  __asm__ volatile("" : : "r"(command) : "memory");
}

// Blocks the thread until the command is done.
void carry_out(struct weir_command* command);

// Between any two places. The core copies within its node, and the adapter otherwise, while the thread blocks.
void move_bytes(struct weir_place to, struct weir_place from, uint32_t length);

// ---- Locks, for the few instructions of a critical section. A thread must not block while it holds one.

static inline void lock(atomic_uint* word) {
  while (atomic_exchange_explicit(word, 1, memory_order_acquire) != 0) {
    uint32_t held;
    __asm__ volatile("lr.w %0, (%1)" : "=r"(held) : "r"(word) : "memory");
    if (held != 0) __asm__ volatile("wrs.nto");
  }
}

static inline void unlock(atomic_uint* word) { atomic_store_explicit(word, 0, memory_order_release); }
