// The life of processes and threads, futexes, and which cores a thread may use.
#include "pages.h"
#include "transport.h"

enum { FIRST_PROCESS_ID = 100, FIRST_THREAD_ID = 1 << 22 };

static struct thread* free_threads;

uint32_t id_of_process(const struct process* process) { return FIRST_PROCESS_ID + process->task->process.rank; }

uint32_t id_of_thread(const struct thread* named) {
  return named->shown.number == 0 ? id_of_process(named->process) : FIRST_THREAD_ID + named->shown.number;
}

struct thread* find_thread(uint64_t id) {
  if ((uint32_t)id == 0) return thread;
  FOR_EACH_THREAD(each) {
    if (each->process == current && id_of_thread(each) == (uint32_t)id) return each;
  }
  return NULL;
}

static uint64_t all_cores(void) { return UINT64_MAX >> (64 - job->cores); }

static uint32_t* link_to(const struct thread* listed) {
  uint32_t* link = &job->first_thread;
  while (thread_at(*link) != listed) link = &thread_at(*link)->shown.next;
  return link;
}

// It has its registers, and is otherwise zero.
static void add_thread(struct thread* added, struct process* process, uint64_t allowed_cores) {
  added->process = process;
  added->allowed_cores = allowed_cores;
  added->shown.task = index_of(process);
  added->shown.number = process->threads_made++;
  added->shown.core = (uint16_t)__builtin_ctzll(allowed_cores);
  ++process->threads;
  *link_to(NULL) = (uint32_t)(uintptr_t)added;
  make_ready(added);
}

// As an MPI launcher does, this binds the processes to equal shares of the cores.
void start_process(struct process* process) {
  map_program(process);
  process->alarm = NO_DEADLINE;
  struct thread* first = allocate(sizeof *first);
  first->shown.registers[REG_PC] = job->entry;
  first->shown.registers[REG_SP] = process->task->stack_pointer;
  const uint32_t share = job->cores / job->count ?: 1;
  add_thread(first, process, UINT64_MAX >> (64 - share) << index_of(process) * share % job->cores);
}

LINUX_CALL(clone) {
  enum {
    VM = 0x100,
    THREAD = 0x10000,
    SETTLS = 0x80000,
    PARENT_SETTID = 0x100000,
    CHILD_CLEARTID = 0x200000,
    CHILD_SETTID = 0x1000000
  };
  const uint64_t flags = arguments[0], stack = arguments[1];
  if ((flags & (VM | THREAD)) != (VM | THREAD)) return missing(LINUX_clone);
  struct thread* child = free_threads ?: try_to_allocate(sizeof *child);
  if (child == NULL) return -LINUX_EAGAIN;
  if (child == free_threads) free_threads = thread_at(child->shown.next);
  *child = (struct thread){.blocked = thread->blocked, .cleared_at_exit = flags & CHILD_CLEARTID ? arguments[4] : 0};
  uint64_t* registers = child->shown.registers;
  for (unsigned i = 0; i < 32; ++i) registers[i] = thread->shown.registers[i];
  save_floating(child->floating);
  registers[REG_A0] = 0;
  if (stack != 0) registers[REG_SP] = stack;
  if (flags & SETTLS) registers[REG_TP] = arguments[3];
  add_thread(child, current, thread->allowed_cores);

  uint32_t* const places[] = {flags & PARENT_SETTID ? WRITABLE(uint32_t, arguments[2]) : NULL,
                              flags & CHILD_SETTID ? WRITABLE(uint32_t, arguments[4]) : NULL};
  for (unsigned i = 0; i < 2; ++i) {
    if (places[i] != NULL) *places[i] = id_of_thread(child);
  }
  WRITABLE(struct weir_process, current->task->record)->waits_in_kernel = true;
  return id_of_thread(child);
}

// ---- Futexes

static struct thread* longest_waiting(uint64_t futex, uint64_t bits) {
  struct thread* found = NULL;
  FOR_EACH_THREAD(each) {
    const bool waits = each->shown.state == WEIR_THREAD_WAITING && each->wait == FOR_FUTEX &&
                       each->process == current && each->awaited == futex && (each->awaited_detail & bits) != 0;
    if (waits && (found == NULL || each->turn < found->turn)) found = each;
  }
  return found;
}

static int64_t wake(uint64_t futex, uint64_t bits, int32_t most) {
  int64_t woken = 0;
  for (struct thread* waiter = NULL; woken < most && (waiter = longest_waiting(futex, bits)) != NULL; ++woken) {
    waiter->shown.registers[REG_A0] = 0;
    make_ready(waiter);
  }
  return woken;
}

static int64_t requeue(uint64_t futex, int32_t to_wake, int32_t to_move, uint64_t other) {
  int64_t count = wake(futex, UINT32_MAX, to_wake);
  for (struct thread* waiter = NULL;
       other != futex && to_move-- > 0 && (waiter = longest_waiting(futex, UINT32_MAX)) != NULL; ++count)
    waiter->awaited = other;
  return count;
}

LINUX_CALL(futex) {
  enum { WAIT, WAKE, REQUEUE = 3, CMP_REQUEUE, WAIT_BITSET = 9, WAKE_BITSET, OPERATION = 0x7f, ON_REAL_TIME = 0x100 };
  const uint64_t futex = arguments[0], operation = arguments[1] & OPERATION;
  const uint32_t bits = operation == WAIT_BITSET || operation == WAKE_BITSET ? (uint32_t)arguments[5] : UINT32_MAX;
  const volatile uint32_t* word = READABLE(uint32_t, futex);
  if (futex % sizeof *word != 0 || bits == 0) return -LINUX_EINVAL;
  if (word == NULL) return -LINUX_EFAULT;
  if (operation == WAKE || operation == WAKE_BITSET) return wake(futex, bits, (int32_t)arguments[2]);
  if (operation == CMP_REQUEUE && *word != (uint32_t)arguments[5]) return -LINUX_EAGAIN;
  if (operation == REQUEUE || operation == CMP_REQUEUE)
    return requeue(futex, (int32_t)arguments[2], (int32_t)arguments[3], arguments[4]);
  if (operation != WAIT && operation != WAIT_BITSET) return missing(LINUX_futex);

  uint64_t deadline = NO_DEADLINE;
  const enum clock clock = arguments[1] & ON_REAL_TIME ? REAL_TIME : MONOTONIC;
  const int64_t error = arguments[3] != 0 ? read_deadline(arguments[3], operation == WAIT_BITSET, clock, &deadline) : 0;
  if (error != 0 || *word != (uint32_t)arguments[2]) return error ?: -LINUX_EAGAIN;
  start_waiting(FOR_FUTEX, deadline);
  thread->awaited = futex;
  thread->awaited_detail = bits;
  return -LINUX_ETIMEDOUT;
}

// ---- Ending

static void end_thread(struct thread* ended) {
  set_state(ended, WEIR_THREAD_EXITED);
  ended->process->cycles_of_ended_threads += ended->cycles_used;
  --ended->process->threads;
  *link_to(ended) = ended->shown.next;
  if (cores[ended->shown.core].running == ended) interrupt_core(&cores[ended->shown.core]);
}

_Noreturn void end_process(uint32_t code) {
  FOR_EACH_THREAD(each) {
    if (each->process == current) end_thread(each);
  }
  // Otherwise the run ends at once.
  if (code == 0 || current->has_left) {
    current->ni = NULL;
    if (current->mailbox != 0) transport_close(current);
    if (job->first_thread == 0 && job->has_network) transport_finish();
  }
  TELL_LAUNCHER(EXIT, code);
  go_on();
}

LINUX_CALL(exit_group) { end_process((uint32_t)arguments[0]); }

LINUX_CALL(exit) {
  if (current->threads == 1) end_process((uint32_t)arguments[0]);
  uint32_t* id = WRITABLE(uint32_t, thread->cleared_at_exit);
  if (id != NULL) {
    *id = 0;
    wake(thread->cleared_at_exit, UINT32_MAX, 1);
  }
  end_thread(thread);
  thread->shown.next = (uint32_t)(uintptr_t)free_threads;
  free_threads = thread;
  return 0;
}

LINUX_CALL(set_tid_address) {
  thread->cleared_at_exit = arguments[0];
  return id_of_thread(thread);
}

// ---- Cores

LINUX_CALL(sched_yield) {
  yield();
  return 0;
}

LINUX_CALL(sched_getaffinity) {
  const struct thread* named = find_thread(arguments[0]);
  uint64_t* mask = WRITABLE(uint64_t, arguments[2]);
  if (arguments[1] < sizeof *mask) return -LINUX_EINVAL;
  if (named == NULL || mask == NULL) return named == NULL ? -LINUX_ESRCH : -LINUX_EFAULT;
  *mask = named->allowed_cores;
  return sizeof *mask;
}

LINUX_CALL(sched_setaffinity) {
  struct thread* named = find_thread(arguments[0]);
  const uint64_t bytes = weir_min(arguments[1], (uint64_t)sizeof named->allowed_cores);
  const uint8_t* given = memory_of(current, arguments[2], bytes, false);
  if (named == NULL || given == NULL) return named == NULL ? -LINUX_ESRCH : -LINUX_EFAULT;
  uint64_t mask = 0;
  for (uint64_t i = 0; i < bytes; ++i) mask |= (uint64_t)given[i] << 8 * i;
  if ((mask & all_cores()) == 0) return -LINUX_EINVAL;
  named->allowed_cores = mask & all_cores();
  if (named->shown.state == WEIR_THREAD_READY) make_ready(named);
  if (named->shown.state == WEIR_THREAD_RUNNING) interrupt_core(&cores[named->shown.core]);
  return 0;
}

LINUX_CALL(getcpu) {
  uint32_t* cpu = WRITABLE(uint32_t, arguments[0]);
  uint32_t* memory_node = WRITABLE(uint32_t, arguments[1]);
  if (cpu != NULL) *cpu = thread->shown.core;
  if (memory_node != NULL) *memory_node = 0;
  return 0;
}
