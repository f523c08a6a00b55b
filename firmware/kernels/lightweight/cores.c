// The lock that lets one core at a time into the kernel, and each core's interrupts.
#include "kernel.h"

enum { CLINT_COMPARE = 0x4000 };

struct core cores[WEIR_MOST_CORES];
struct core* core = cores;
struct thread* thread;
struct process* current;

// Each core waits on a line of its own, so that leaving wakes only the next.
static _Alignas(64) atomic_uint tickets;
static uint32_t ticket_inside;
static struct {
  _Alignas(64) atomic_uint admitted;
} gates[WEIR_MOST_CORES];

void enter_kernel(void) {
  if (job->cores == 1) return;
  const uint32_t ticket = atomic_fetch_add(&tickets, 1);
  while (read_and_reserve((const uint32_t*)&gates[ticket % WEIR_MOST_CORES].admitted) != ticket) wait_for_write();
  atomic_thread_fence(memory_order_acquire);
  ticket_inside = ticket;
  core = &cores[READ_CSR(mhartid)];
  thread = core->running;
  current = thread != NULL ? thread->process : NULL;
}

void leave_kernel(void) {
  if (job->cores == 1) return;
  const uint32_t next = ticket_inside + 1;
  atomic_store_explicit(&gates[next % WEIR_MOST_CORES].admitted, next, memory_order_release);
}

static volatile uint32_t* software_interrupt_of(const struct core* target) {
  return (volatile uint32_t*)WEIR_CLINT_BASE + (target - cores);
}

void interrupt_core(struct core* other) {
  other->must_look_again = true;
  if (other != core) *software_interrupt_of(other) = 1;
}

void acknowledge_interrupt(void) { *software_interrupt_of(core) = 0; }

// The first core serves the network.
void set_alarm(uint64_t deadline) {
  WRITE_CSR(mie,
            SOFTWARE_INTERRUPT | (core == cores ? NIC_INTERRUPT : 0) | (deadline != NO_DEADLINE ? TIMER_INTERRUPT : 0));
  if (deadline == NO_DEADLINE) return;
  const uint64_t now = read_cycles();
  const uint64_t cycles = deadline > now ? weir_min(deadline - now, job->clock_hertz * 3600) : 0;
  const uint64_t ticks = cycles / job->clock_hertz * job->timer_hertz +
                         cycles % job->clock_hertz * job->timer_hertz / job->clock_hertz + 1;
  ((volatile uint64_t*)(WEIR_CLINT_BASE + CLINT_COMPARE))[core - cores] = READ_CSR(time) + ticks;
}
