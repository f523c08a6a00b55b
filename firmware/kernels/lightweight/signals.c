// Signals within one process: from its faults, its alarm and its own calls.
#include <string.h>

#include "pages.h"

enum {
  SIGILL = 4,
  SIGTRAP,
  SIGABRT,
  SIGBUS,
  SIGKILL = 9,
  SIGSEGV = 11,
  SIGCHLD = 17,
  SIGSTOP = 19,
  SIGURG = 23,
  SIGWINCH = 28,
  SIGNALS = 64
};
enum { BY_DEFAULT, IGNORE };
enum { SA_ONSTACK = 0x8000000, SA_NODEFER = 0x40000000, SS_ONSTACK = 1, SS_DISABLE = 2 };
#define SA_RESETHAND 0x80000000

#define BIT(number) (1ULL << ((number) - 1))
#define UNSTOPPABLE (BIT(SIGKILL) | BIT(SIGSTOP))
// Those that would stop a process are among them, since nothing could continue it.
#define IGNORED_BY_DEFAULT ((2 * BIT(SIGURG) - BIT(SIGCHLD)) | BIT(SIGWINCH))

struct action {
  uint64_t handler;
  uint64_t flags;
  uint64_t mask;
};

struct facts {
  int32_t number, error, code, unused;
  uint64_t address_or_sender;
  uint64_t more[13];
};

struct signal_stack {
  uint64_t start;
  uint64_t flags;
  uint64_t bytes;
};

// Linux's siginfo_t and ucontext_t, on the handler's stack.
struct frame {
  struct facts facts;
  uint64_t flags, link;
  struct signal_stack stack;
  uint64_t mask[17];
  uint64_t registers[32];
  uint64_t floating[66];
};

_Static_assert(offsetof(struct frame, registers) == WEIR_SIGNAL_REGISTERS, "as on Linux");

static struct action action_for(const struct process* process, unsigned number) {
  return process->actions != NULL ? process->actions[number - 1] : (struct action){BY_DEFAULT, 0, 0};
}

static bool is_ignored(const struct process* process, unsigned number) {
  const uint64_t handler = action_for(process, number).handler;
  return handler == IGNORE || (handler == BY_DEFAULT && BIT(number) & IGNORED_BY_DEFAULT);
}

// glibc takes its own signals only if they say that they are from tgkill().
static struct facts facts_of(const struct process* process, unsigned number, bool is_for_thread) {
  enum { SI_USER = 0, SI_TKILL = -6 };
  return (struct facts){(int32_t)number, .code = is_for_thread ? SI_TKILL : SI_USER,
                        .address_or_sender = id_of_process(process) | (uint64_t)process->task->process.uid << 32};
}

// ---- Sending

static int64_t accept(const struct thread* taker, unsigned number) {
  struct facts* facts = memory_of(taker->process, taker->awaited_detail, sizeof *facts, true);
  if (facts != NULL) *facts = facts_of(taker->process, number, false);
  return number;
}

static bool awaits(const struct thread* target, unsigned number) {
  return target->shown.state == WEIR_THREAD_WAITING && target->wait == FOR_SIGNAL && target->awaited & BIT(number);
}

static void signal_thread(struct thread* target, unsigned number, uint64_t* pending) {
  if (awaits(target, number)) {
    target->shown.registers[REG_A0] = (uint64_t)accept(target, number);
    return make_ready(target);
  }
  const bool is_blocked = target->blocked & BIT(number);
  if (!is_blocked && is_ignored(target->process, number)) return;
  *pending |= BIT(number);
  if (is_blocked) return;
  if (target->shown.state == WEIR_THREAD_RUNNING) interrupt_core(&cores[target->shown.core]);
  if (target->shown.state != WEIR_THREAD_WAITING) return;
  if (target->wait == FOR_TIME) report_time_left(target);
  if (target->wait != FOR_DOORBELL && target->wait != FOR_RETRY)
    target->shown.registers[REG_A0] = (uint64_t)-LINUX_EINTR;
  make_ready(target);
}

void signal_process(struct process* process, unsigned number) {
  FOR_EACH_THREAD(each) {
    if (each->process == process && (awaits(each, number) || !(each->blocked & BIT(number))))
      return signal_thread(each, number, &process->pending);
  }
  process->pending |= BIT(number);
}

LINUX_CALL(kill) {
  if ((uint32_t)arguments[1] > SIGNALS) return -LINUX_EINVAL;
  if ((uint32_t)arguments[0] != 0 && (uint32_t)arguments[0] != id_of_process(current)) return -LINUX_ESRCH;
  if ((uint32_t)arguments[1] != 0) signal_process(current, (uint32_t)arguments[1]);
  return 0;
}

LINUX_CALL(tkill) {
  struct thread* target = find_thread(arguments[0]);
  if ((uint32_t)arguments[1] > SIGNALS) return -LINUX_EINVAL;
  if (target == NULL) return -LINUX_ESRCH;
  if ((uint32_t)arguments[1] != 0) signal_thread(target, (uint32_t)arguments[1], &target->pending);
  return 0;
}

LINUX_CALL(tgkill) {
  return (uint32_t)arguments[0] == id_of_process(current) ? linux_tkill(arguments + 1) : -LINUX_ESRCH;
}

// ---- Delivering

static bool is_on_signal_stack(uint64_t stack_pointer) {
  return stack_pointer - thread->signal_stack < thread->signal_stack_bytes;
}

static struct signal_stack describe_signal_stack(void) {
  const uint64_t flags =
      thread->signal_stack_bytes == 0 ? SS_DISABLE : is_on_signal_stack(thread->shown.registers[REG_SP]);
  return (struct signal_stack){thread->signal_stack, flags, thread->signal_stack_bytes};
}

// Libraries know the return from a handler by these very instructions.
static uint64_t place_of_signal_return(void) {
  uint32_t* code = public_page()->signal_return;
  code[0] = LINUX_rt_sigreturn << 20 | REG_A7 << 7 | 0x13;  // li a7, number
  code[1] = 0x73;                                           // ecall
  return WEIR_SIGNAL_RETURN;
}

// Gives the frame's address, or 0 if the stack has no room for it.
static uint64_t start_handler(struct facts facts) {
  const unsigned number = (unsigned)facts.number;
  const struct action action = action_for(current, number);
  uint64_t* registers = thread->shown.registers;
  const bool changes_stack = action.flags & SA_ONSTACK && describe_signal_stack().flags == 0;
  const uint64_t top = changes_stack ? thread->signal_stack + thread->signal_stack_bytes : registers[REG_SP];
  const uint64_t address = (top - sizeof(struct frame)) & -16ULL;
  struct frame* frame = WRITABLE(struct frame, address);
  if (frame == NULL || !is_mapped(current, address, top, LINUX_PROT_WRITE)) return 0;
  *frame = (struct frame){facts, .stack = describe_signal_stack(),
                          .mask = {thread->restores_mask ? thread->mask_to_restore : thread->blocked}};
  memcpy(frame->registers, registers, sizeof frame->registers);
  save_floating(frame->floating);

  thread->restores_mask = false;
  thread->blocked |= (action.mask | (action.flags & SA_NODEFER ? 0 : BIT(number))) & ~UNSTOPPABLE;
  if (action.flags & SA_RESETHAND) current->actions[number - 1].handler = BY_DEFAULT;
  registers[REG_PC] = action.handler;
  registers[REG_RA] = place_of_signal_return();
  registers[REG_SP] = registers[REG_A1] = address;
  registers[REG_A0] = number;
  registers[REG_A2] = address + offsetof(struct frame, flags);
  return address;
}

_Noreturn static void report_fault(void) {
  for (;;) TELL_LAUNCHER(FAULT, 1);
}

void take_fault(uint64_t cause) {
  enum { MISALIGNED_CAUSES = 1 << 0 | 1 << 4 | 1 << 6, ILLEGAL = 2, BREAKPOINT = 3, NOT_MAPPED = 1, NOT_ALLOWED = 2 };
  const unsigned number = cause == ILLEGAL                 ? SIGILL
                          : cause == BREAKPOINT            ? SIGTRAP
                          : MISALIGNED_CAUSES >> cause & 1 ? SIGBUS
                                                           : SIGSEGV;
  const uint64_t value = thread->shown.fault_value = READ_CSR(mtval);
  thread->shown.fault_cause = cause;
  if (action_for(current, number).handler <= IGNORE || thread->blocked & BIT(number)) report_fault();
  const bool is_forbidden = number == SIGSEGV && value + 1 != 0 && is_mapped(current, value, value + 1, 0);
  thread->fault_frame =
      start_handler((struct facts){(int32_t)number, .code = is_forbidden ? NOT_ALLOWED : NOT_MAPPED,
                                   .address_or_sender = number == SIGSEGV ? value : thread->shown.registers[REG_PC]});
  if (thread->fault_frame == 0) report_fault();
}

// A handler such as Fortran's raises the signal of a fault again. The report is then about that fault.
_Noreturn static void die_of(unsigned number) {
  const struct frame* frame = READABLE(struct frame, thread->fault_frame);
  if (frame == NULL || frame->facts.number != (int32_t)number) end_process(128 + number);
  memcpy(thread->shown.registers, frame->registers, sizeof frame->registers);
  report_fault();
}

static unsigned take_pending(uint64_t wanted) {
  uint64_t* pending = thread->pending & wanted ? &thread->pending : &current->pending;
  const unsigned number = (unsigned)__builtin_ctzll(*pending & wanted) + 1;
  *pending &= ~BIT(number);
  return number;
}

void deliver_signal(void) {
  if (!has_signal()) {
    thread->blocked = thread->mask_to_restore;
    thread->restores_mask = false;
    return;
  }
  const bool is_for_thread = (thread->pending & ~thread->blocked) != 0;
  const unsigned number = take_pending(~thread->blocked);
  if (is_ignored(current, number)) return;
  if (action_for(current, number).handler == BY_DEFAULT) die_of(number);
  if (start_handler(facts_of(current, number, is_for_thread)) == 0) end_process(128 + SIGSEGV);
}

LINUX_CALL(rt_sigreturn) {
  uint64_t* registers = thread->shown.registers;
  const struct frame* frame = READABLE(struct frame, registers[REG_SP]);
  if (frame == NULL) end_process(128 + SIGSEGV);
  thread->blocked = frame->mask[0] & ~UNSTOPPABLE;
  if (thread->fault_frame == registers[REG_SP] && !has_signal()) thread->fault_frame = 0;
  memcpy(registers, frame->registers, sizeof frame->registers);
  load_floating(frame->floating);
  return (int64_t)registers[REG_A0];
}

// ---- Actions and masks

LINUX_CALL(rt_sigaction) {
  const unsigned number = (uint32_t)arguments[0];
  const struct action* wanted = READABLE(struct action, arguments[1]);
  struct action* old = WRITABLE(struct action, arguments[2]);
  if (number - 1 >= SIGNALS || (wanted != NULL && BIT(number) & UNSTOPPABLE)) return -LINUX_EINVAL;
  const struct action before = action_for(current, number);
  if (wanted != NULL && current->actions == NULL) current->actions = allocate(SIGNALS * sizeof *wanted);
  if (wanted != NULL) current->actions[number - 1] = *wanted;
  if (old != NULL) *old = before;
  return 0;
}

LINUX_CALL(rt_sigprocmask) {
  enum { BLOCK, UNBLOCK, SET };
  const uint64_t how = (uint32_t)arguments[0], before = thread->blocked;
  const uint64_t* set = READABLE(uint64_t, arguments[1]);
  uint64_t* old = WRITABLE(uint64_t, arguments[2]);
  if (set != NULL && how > SET) return -LINUX_EINVAL;
  if (set != NULL)
    thread->blocked = (how == BLOCK ? before | *set : how == UNBLOCK ? before & ~*set : *set) & ~UNSTOPPABLE;
  if (old != NULL) *old = before;
  return 0;
}

LINUX_CALL(rt_sigpending) {
  uint64_t* set = WRITABLE(uint64_t, arguments[0]);
  if (set == NULL) return -LINUX_EFAULT;
  *set = thread->pending | current->pending;
  return 0;
}

LINUX_CALL(rt_sigsuspend) {
  const uint64_t* mask = READABLE(uint64_t, arguments[0]);
  if (mask == NULL) return -LINUX_EFAULT;
  thread->mask_to_restore = thread->blocked;
  thread->restores_mask = true;
  thread->blocked = *mask & ~UNSTOPPABLE;
  thread->awaited = 0;
  if (!has_signal()) start_waiting(FOR_SIGNAL, NO_DEADLINE);
  return -LINUX_EINTR;
}

LINUX_CALL(rt_sigtimedwait) {
  const uint64_t* set = READABLE(uint64_t, arguments[0]);
  uint64_t deadline = NO_DEADLINE;
  const int64_t error = set == NULL         ? -LINUX_EFAULT
                        : arguments[2] != 0 ? read_deadline(arguments[2], false, MONOTONIC, &deadline)
                                            : 0;
  if (error != 0) return error;
  thread->awaited = *set & ~UNSTOPPABLE;
  thread->awaited_detail = arguments[1];
  if ((thread->pending | current->pending) & thread->awaited) return accept(thread, take_pending(thread->awaited));
  start_waiting(FOR_SIGNAL, deadline);
  return -LINUX_EAGAIN;
}

LINUX_CALL(sigaltstack) {
  const struct signal_stack before = describe_signal_stack();
  const struct signal_stack* wanted = READABLE(struct signal_stack, arguments[0]);
  struct signal_stack* old = WRITABLE(struct signal_stack, arguments[1]);
  if (wanted != NULL && before.flags == SS_ONSTACK) return -LINUX_EPERM;
  if (wanted != NULL) {
    thread->signal_stack = wanted->start;
    thread->signal_stack_bytes = wanted->flags & SS_DISABLE ? 0 : wanted->bytes;
  }
  if (old != NULL) *old = before;
  return 0;
}
