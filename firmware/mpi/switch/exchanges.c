// A ring of exchanges with switches. Each has a queue of its own, since answers come in any order and land in place.
#define _GNU_SOURCE  // NOLINT(bugprone-reserved-identifier)
#include <malloc.h>
#include <sched.h>

#include <weir/host.h>
#include <weir/process.h>

#include "../../runtime/process/calls.h"
#include "../requests.h"
#include "switch.h"

_Static_assert(WEIR_FIRST_COLLECTIVE_QUEUE + WEIR_MOST_PROCESSES * MOST_EXCHANGES <= WEIR_FIRST_KERNEL_QUEUE, "queues");

struct exchange {
  struct weir_request sent, answer;
  bool has_answer;
  _Alignas(64) struct collective_packet packet;
};

static char* ring;
static size_t exchange_bytes;
static uint16_t first_queue;
static uint32_t oldest, next;
static bool is_waiting;
static struct wmpi_afterwards* actions;

static struct exchange* exchange_at(uint32_t number) {
  return (struct exchange*)(ring + number % MOST_EXCHANGES * exchange_bytes);
}

static void make_ring(void) {
  exchange_bytes = (offsetof(struct exchange, packet) + weir_mtu() + 63) & -64;
  ring = memalign(64, MOST_EXCHANGES * exchange_bytes);
  if (ring == NULL) wmpi_fatal("MPI has no memory for collectives in the switches");
  first_queue = WEIR_FIRST_COLLECTIVE_QUEUE + weir_id_of_rank(weir_process->rank).pid * MOST_EXCHANGES;
}

// An answer may depend on a rank that first waits for a message of ours. Each message interrupts the host's first core,
// which ends the reservation and so the sleep. A rank on another core, or one that shares its host, has to poll.
static void await_answer(const struct weir_request* answer) {
  while (!weir_is_done(answer)) {
    const bool may_sleep = weir_process->ranks_per_node == 1 && sched_getcpu() == 0;
    if (read_and_reserve(&answer->work.outcome.status) != WEIR_WORK_PENDING) return;
    wmpi_poll();
    may_sleep ? wait_for_write() : (void)sched_yield();
  }
}

static void close_oldest(void) {
  const struct exchange* exchange = exchange_at(oldest);
  weir_wait(&exchange->sent);
  is_waiting = true;
  if (exchange->has_answer) await_answer(&exchange->answer);
  is_waiting = false;
  // Starting afresh keeps short calls to the first exchange's memory.
  if (++oldest == next) oldest = next = 0;
}

static bool is_oldest_answered(void) {
  const struct exchange* exchange = exchange_at(oldest);
  return !exchange->has_answer || weir_is_done(&exchange->answer);
}

struct collective_packet* wmpi_next_packet(uint32_t window) {
  if (ring == NULL) make_ring();
  while (next - oldest >= window) close_oldest();
  struct collective_packet* packet = &exchange_at(next)->packet;
  *packet = (struct collective_packet){.reply_queue = first_queue + next % MOST_EXCHANGES};
  return packet;
}

void wmpi_tell_switch(struct weir_handler handler, uint16_t tag, uint32_t length) {
  struct exchange* exchange = exchange_at(next++);
  exchange->has_answer = false;
  weir_invoke_start(&exchange->sent, &(struct weir_call){.handler = handler, .reply_queue = tag}, &exchange->packet,
                    length);
}

// The receive is posted while the packet is on its way.
void wmpi_ask_switch(struct weir_handler handler, uint16_t tag, uint32_t length, void* answer, uint32_t capacity) {
  struct exchange* exchange = exchange_at(next);
  const uint16_t queue = first_queue + next % MOST_EXCHANGES;
  wmpi_tell_switch(handler, tag, length);
  exchange->has_answer = true;
  weir_receive_start(&exchange->answer, handler.node, queue, answer, capacity);
}

static void run_actions(void) {
  while (actions != NULL) {
    struct wmpi_afterwards* action = actions;
    actions = action->next;
    action->run(action);
  }
}

void wmpi_await_switches(void) {
  while (oldest != next) close_oldest();
  run_actions();
}

// Progress can free a communicator, and so call this during a wait.
void wmpi_when_answered(struct wmpi_afterwards* action) {
  action->next = actions;
  actions = action;
  if (is_waiting) return;
  while (oldest != next && is_oldest_answered()) close_oldest();
  if (oldest == next) run_actions();
}
