// Threads take turns: one runs until it waits, yields or has used up its slice. Each stays on its core, unless that is
// busy and another is not.
#include "pages.h"
#include "transport.h"

static uint64_t turns;

// A wait for the network counts as work, since real libraries poll.
static bool uses_cycles(const struct thread* user) {
  return user->shown.state == WEIR_THREAD_RUNNING ||
         (user->shown.state == WEIR_THREAD_WAITING && user->wait == FOR_DOORBELL);
}

uint64_t cycles_used_by(const struct thread* user) {
  return user->cycles_used + (uses_cycles(user) ? read_cycles() - user->counted_since : 0);
}

void set_state(struct thread* changed, enum weir_thread_state state) {
  const uint64_t now = read_cycles();
  if (uses_cycles(changed)) changed->cycles_used += now - changed->counted_since;
  changed->counted_since = now;
  changed->shown.state = state;
  changed->turn = ++turns;
}

static bool may_use(const struct thread* user, const struct core* place) {
  return user->allowed_cores >> (place - cores) & 1;
}

static struct core* core_for(const struct thread* ready) {
  struct core* last = &cores[ready->shown.core];
  if (may_use(ready, last) && last->is_idle) return last;
  for (struct core* other = cores; other < cores + job->cores; ++other) {
    if (other->is_idle && may_use(ready, other)) return other;
  }
  return may_use(ready, last) ? last : &cores[__builtin_ctzll(ready->allowed_cores)];
}

void make_ready(struct thread* ready) {
  set_state(ready, WEIR_THREAD_READY);
  struct core* place = job->cores == 1 ? core : core_for(ready);
  ready->shown.core = (uint16_t)(place - cores);
  place->is_idle = false;
  interrupt_core(place);
}

void start_waiting(enum wait wait, uint64_t deadline) {
  set_state(thread, WEIR_THREAD_WAITING);
  thread->wait = wait;
  thread->deadline = deadline;
}

void yield(void) {
  core->slice_end = 0;
  core->must_look_again = true;
}

// Several processes may share a doorbell. Each looks for itself whether it was meant.
static uint32_t take_doorbells(void) {
  volatile uint32_t* doorbells = public_page()->doorbells;
  uint32_t rung = 0;
  for (uint32_t bell = 0; bell < weir_min(job->count, (uint32_t)WEIR_DOORBELLS); ++bell) {
    if (doorbells[bell] == 0) continue;
    doorbells[bell] = 0;
    rung |= 1U << bell;
  }
  return rung;
}

// What a core has to look after.
struct outlook {
  struct thread* next;
  uint64_t deadline;
  bool awaits_doorbell;
};

static struct outlook look_around(void) {
  struct outlook outlook = {NULL, NO_DEADLINE, false};
  const uint32_t rung = take_doorbells();
  const uint64_t now = read_cycles();
  FOR_EACH_THREAD(each) {
    struct process* process = each->process;
    if (process->alarm <= now) ring_alarm(process);
    if (&cores[each->shown.core] == core) outlook.deadline = weir_min(outlook.deadline, process->alarm);
    each->rung |= rung >> each->shown.task % WEIR_DOORBELLS & 1;
    if (each->shown.state == WEIR_THREAD_WAITING &&
        (now >= each->deadline || (each->wait == FOR_DOORBELL && each->rung))) {
      if (each->wait == FOR_DOORBELL) each->rung = false;
      make_ready(each);
    }
    const struct core* home = &cores[each->shown.core];
    if (home != core && (home->running == NULL || core->running != NULL || !may_use(each, core))) continue;
    if (each->shown.state == WEIR_THREAD_READY) {
      if (outlook.next == NULL || each->turn < outlook.next->turn) outlook.next = each;
    } else if (each->shown.state == WEIR_THREAD_WAITING) {
      outlook.deadline = weir_min(outlook.deadline, each->deadline);
      outlook.awaits_doorbell |= each->wait == FOR_DOORBELL;
    }
  }
  return outlook;
}

static void put_floats_away(void) {
  if (core->floats_of != NULL) save_floating(core->floats_of->floating);
  core->floats_of = NULL;
}

static void take_off_core(void) {
  if (job->cores > 1 || thread->shown.state == WEIR_THREAD_EXITED) put_floats_away();
  core->running = thread = NULL;
  core->is_idle = true;
}

static void put_on_core(struct thread* next) {
  if (core->floats_of != next) {
    put_floats_away();
    load_floating(next->floating);
    core->floats_of = next;
  }
  set_state(next, WEIR_THREAD_RUNNING);
  next->shown.core = (uint16_t)(core - cores);
  next->kernel_stack = core->stack;
  job->last_run[core - cores] = (uint32_t)(uintptr_t)next;
  core->running = thread = next;
  current = next->process;
  core->is_idle = false;
  core->slice_end = next->counted_since + job->slice_cycles;
}

// The NIC rings without an interrupt in NIC mode, so this polls the doorbells.
static void idle(struct outlook outlook) {
  core->is_idle = true;
  set_alarm(outlook.deadline);
  leave_kernel();
  if (outlook.awaits_doorbell) {
    const volatile uint32_t* doorbells = public_page()->doorbells;
    uint32_t rung = read_and_reserve(doorbells);
    for (uint32_t bell = 1; bell < weir_min(job->count, (uint32_t)WEIR_DOORBELLS); ++bell) rung |= doorbells[bell];
    if (rung == 0) wait_for_write();
  } else {
    __asm__ volatile("wfi" : : : "memory");
  }
  enter_kernel();
  const uint64_t interrupts = READ_CSR(mip);
  if (interrupts & SOFTWARE_INTERRUPT) acknowledge_interrupt();
  if (interrupts & NIC_INTERRUPT) transport_serve(false);
}

static void choose_thread(void) {
  if (thread != NULL && thread->shown.state == WEIR_THREAD_RUNNING) {
    const bool must_move = !may_use(thread, core);
    if (must_move || (read_cycles() >= core->slice_end && look_around().next != NULL)) make_ready(thread);
  }
  if (thread != NULL && thread->shown.state != WEIR_THREAD_RUNNING) take_off_core();
  struct outlook outlook = look_around();
  if (thread == NULL) {
    for (; outlook.next == NULL; outlook = look_around()) idle(outlook);
    put_on_core(outlook.next);
    const bool is_alone = thread->shown.next == 0 && thread == thread_at(job->first_thread);
    outlook = is_alone ? (struct outlook){.deadline = current->alarm} : look_around();
  } else if (outlook.next == NULL && read_cycles() >= core->slice_end) {
    core->slice_end = read_cycles() + job->slice_cycles;
  }
  const bool has_rival = outlook.next != NULL || outlook.awaits_doorbell;
  set_alarm(weir_min(outlook.deadline, has_rival ? core->slice_end : NO_DEADLINE));
  core->must_look_again = false;
}

_Noreturn void go_on(void) {
  if (thread == NULL || thread->shown.state != WEIR_THREAD_RUNNING || core->must_look_again) choose_thread();
  while (has_signal() || thread->restores_mask) deliver_signal();
  if (core->mapped != current || core->page_changes != current->page_changes ||
      core->code_changes != current->code_changes)
    use_pages_of_current();
  struct thread* next = thread;
  leave_kernel();
  resume(next);
}
