#include "runtime.h"

#include <string.h>

#include "channel.h"
#include "memory.h"

#define EVENTS 8192
#define EVENTS_AT_ONCE 64
// Not a power of two, so that the tops of stacks fall into different cache sets.
#define STACK_BYTES (12 * 1024 + 9 * LINE_BYTES)
#define SOFTWARE_INTERRUPT 0x8
#define EXTERNAL_INTERRUPT 0x800

struct hart {
  _Alignas(LINE_BYTES) _Atomic(struct action*) posted;  // the newest first; the only field that other harts touch
  _Alignas(LINE_BYTES) volatile struct weir_event* events;
  uint32_t next_event;
  uint32_t free_threads;
  struct task* first_task;
  struct task* last_task;
  struct thread* running;
  struct thread* spare;
  void* stack_pointer;
};

// What switch.S keeps on a stack that is not in use.
struct saved_registers {
  void (*return_address)(void);
  uint64_t callee_saved[13];
};

void switch_stack(void** save, void* load);
_Noreturn void hart_main(void);

weir_node this_node;
_Atomic(void*) hart_stacks[WEIR_CLUSTER_MAX_HARTS];  // each hart waits in switch.S for its own
static struct hart harts[WEIR_CLUSTER_MAX_HARTS];

uint32_t hart_count(void) { return WEIR_REGISTER(WEIR_CLUSTER_BASE, WEIR_CLUSTER_HARTS); }

struct thread* this_thread(void) { return harts[this_hart()].running; }

void thread_block(void) {
  struct hart* hart = &harts[this_hart()];
  switch_stack(&hart->running->stack_pointer, hart->stack_pointer);
}

static void resume_thread(struct action* action, const struct weir_event* event) {
  (void)event;
  struct hart* hart = &harts[this_hart()];
  hart->running = OWNER_OF(action, struct thread, resume);
  switch_stack(&hart->stack_pointer, hart->running->stack_pointer);
}

static _Noreturn void thread_main(void) {
  struct hart* hart = &harts[this_hart()];
  struct thread* self = hart->running;
  for (;;) {
    self->task->run(self->task);
    self->next = hart->spare;
    hart->spare = self;
    hart->free_threads++;
    thread_block();
  }
}

static struct thread* new_thread(void) {
  char* stack = allocate(STACK_BYTES + sizeof(struct thread));
  struct thread* thread = (struct thread*)(stack + STACK_BYTES);
  struct saved_registers* registers = (struct saved_registers*)thread - 1;
  registers->return_address = thread_main;
  *thread = (struct thread){.resume.run = resume_thread, .stack_pointer = registers, .hart = this_hart()};
  return thread;
}

void task_start(struct task* task) {
  struct hart* hart = &harts[this_hart()];
  task->next = NULL;
  *(hart->first_task ? &hart->last_task->next : &hart->first_task) = task;
  hart->last_task = task;
}

static bool run_task(struct hart* hart) {
  if (!hart->first_task || hart->free_threads == 0) return false;
  struct thread* thread = hart->spare ? hart->spare : new_thread();
  hart->spare = thread->next;
  hart->free_threads--;
  thread->task = hart->first_task;
  hart->first_task = thread->task->next;
  resume_thread(&thread->resume, NULL);
  return true;
}

void hart_post(uint32_t hart, struct action* action) {
  struct action* newest = atomic_load_explicit(&harts[hart].posted, memory_order_relaxed);
  do {
    action->next = newest;
  } while (!atomic_compare_exchange_weak(&harts[hart].posted, &newest, action));
  if (!newest && hart != this_hart()) WEIR_REGISTER(WEIR_CLINT_BASE, 4 * hart) = 1;
}

static bool run_posted(struct hart* hart) {
  if (!atomic_load_explicit(&hart->posted, memory_order_relaxed)) return false;
  struct action* oldest = NULL;
  for (struct action *action = atomic_exchange(&hart->posted, NULL), *older; action; action = older) {
    older = action->next;
    action->next = oldest;
    oldest = action;
  }
  for (struct action *action = oldest, *newer; action; action = newer) {
    newer = action->next;
    action->run(action, NULL);
  }
  return true;
}

static bool run_events(struct hart* hart) {
  uint32_t count = 0;
  for (; count < EVENTS_AT_ONCE && hart->events[hart->next_event].valid; count++) {
    volatile struct weir_event* slot = &hart->events[hart->next_event];
    const struct weir_event event = {.value = slot->value, .length = slot->length, .poster = slot->poster};
    slot->valid = 0;
    hart->next_event = (hart->next_event + 1) % EVENTS;
    if (event.value & CHANNEL_GREETING) {
      channel_greeted(&event);
    } else {
      struct action* action = (struct action*)(uintptr_t)event.value;
      action->run(action, &event);
    }
  }
  return count > 0;
}

// Interrupts only end the wfi: none is ever taken.
static void sleep_until_needed(struct hart* hart) {
  uintptr_t pending;
  __asm__ volatile("csrr %0, mip" : "=r"(pending));
  if (pending & EXTERNAL_INTERRUPT) WEIR_REGISTER(WEIR_CLUSTER_BASE, WEIR_CLUSTER_ACKNOWLEDGE) = 0;
  if (pending & SOFTWARE_INTERRUPT) WEIR_REGISTER(WEIR_CLINT_BASE, 4 * this_hart()) = 0;
  if (!hart->events[hart->next_event].valid && !atomic_load_explicit(&hart->posted, memory_order_relaxed))
    __asm__ volatile("wfi" : : : "memory");
}

_Noreturn void hart_main(void) {
  struct hart* hart = &harts[this_hart()];
  hart->events = allocate(EVENTS * sizeof(struct weir_event));
  const struct weir_event_queue queue = {queue_of(this_hart()), (uint32_t)(uintptr_t)hart->events, EVENTS,
                                         1ULL << this_hart()};
  __asm__ volatile("csrw mie, %0" : : "r"(SOFTWARE_INTERRUPT | EXTERNAL_INTERRUPT), "r"(&queue) : "memory");
  WEIR_REGISTER(WEIR_CLUSTER_BASE, WEIR_CLUSTER_OPEN_QUEUE) = (uint32_t)(uintptr_t)&queue;
  for (;;) {
    const bool had_events = run_events(hart);
    const bool had_posted = run_posted(hart);
    if (!run_task(hart) && !had_events && !had_posted) sleep_until_needed(hart);
  }
}

_Noreturn void runtime_run(uint32_t threads) {
  memory_reserve_for(hart_count() * threads);
  for (uint32_t hart = 0, count = hart_count(); hart < count; hart++) {
    harts[hart].free_threads = threads;
    if (hart > 0) hart_stacks[hart] = (char*)allocate(STACK_BYTES) + STACK_BYTES;
  }
  hart_main();
}

void carry_out(struct weir_command* command) {
  command->signals[0] = signal_for(this_hart(), &this_thread()->resume);
  post(command);
  thread_block();
}

void move_bytes(struct weir_place to, struct weir_place from, uint32_t length) {
  if (to.node == this_node && from.node == this_node) {
    memcpy((void*)(uintptr_t)to.address, (const void*)(uintptr_t)from.address, length);
  } else {
    carry_out(&(struct weir_command){.operation = WEIR_COPY, .length = length, .from = from, .to = to});
  }
}
