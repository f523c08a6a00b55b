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

// A packet is free again once it has left, so there are fewer of them, and they stay in the cache.
#define PACKETS 16

static struct ring {
  struct weir_request sends[PACKETS], answers[MOST_EXCHANGES];
  char packets[];
}* ring;
static size_t packet_bytes;
static uint16_t first_queue;
static uint32_t oldest, next;
static bool is_waiting;
static struct wmpi_afterwards* actions;

static struct weir_request* send_at(uint32_t number) { return &ring->sends[number % PACKETS]; }

static struct weir_request* answer_at(uint32_t number) { return &ring->answers[number % MOST_EXCHANGES]; }

static struct collective_packet* packet_at(uint32_t number) {
  return (struct collective_packet*)(ring->packets + number % PACKETS * packet_bytes);
}

static void make_ring(void) {
  packet_bytes = (weir_mtu() + 63) & -64;
  ring = memalign(64, sizeof *ring + PACKETS * packet_bytes);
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
  if (next - oldest <= PACKETS) weir_wait(send_at(oldest));
  is_waiting = true;
  await_answer(answer_at(oldest));
  is_waiting = false;
  // Starting afresh keeps short calls to the first exchange's memory.
  if (++oldest == next) oldest = next = 0;
}

struct collective_packet* wmpi_next_packet(uint32_t window) {
  if (ring == NULL) make_ring();
  while (next - oldest >= window) close_oldest();
  if (next - oldest >= PACKETS) weir_wait(send_at(next - PACKETS));
  struct collective_packet* packet = packet_at(next);
  *packet = (struct collective_packet){.reply_queue = first_queue + next % MOST_EXCHANGES};
  return packet;
}

static void describe(struct weir_request* request, struct weir_header header, uint32_t operation, void* buffer,
                     uint32_t length) {
  *(struct weir_work*)&request->work = (struct weir_work){.header = header,
                                                          .operation = operation | WEIR_WORK_QUIET,
                                                          .buffer = (uint32_t)(uintptr_t)buffer,
                                                          .length = length};
}

// One system call posts both the send and the receive.
static void open_exchange(struct weir_header invocation, uint32_t length, const struct weir_request* answer) {
  struct weir_request* sent = send_at(next);
  describe(sent, invocation, WEIR_WORK_SEND, packet_at(next++), length);
  if (system_call(CALL_POST, (uintptr_t)sent, (uintptr_t)answer) == CALL_REFUSED)
    wmpi_fatal("MPI cannot receive a collective's result outside its writable memory");
}

void wmpi_tell_switch(struct weir_header invocation, uint32_t length) {
  answer_at(next)->work.outcome.status = WEIR_WORK_DONE;
  open_exchange(invocation, length, NULL);
}

void wmpi_ask_switch(struct weir_header invocation, uint32_t length, void* answer, uint32_t capacity) {
  struct weir_request* request = answer_at(next);
  const struct weir_header from = {.source = invocation.destination, .tag = first_queue + next % MOST_EXCHANGES};
  describe(request, from, WEIR_WORK_RECEIVE, answer, capacity);
  open_exchange(invocation, length, request);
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
  while (oldest != next && weir_is_done(answer_at(oldest))) close_oldest();
  if (oldest == next) run_actions();
}
