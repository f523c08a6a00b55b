// A worker. It keeps one piece in flight in each slot, and sends it again if its sum does not come in time.
#include <stdio.h>
#include <string.h>

#include "../common/job.h"
#include "protocol.h"

#define NEVER UINT64_MAX

static struct slot {
  struct weir_request send;
  struct piece piece;
  uint64_t deadline_ns;  // NEVER if it has no more chunks
} slots[SLOTS];

static struct {
  struct weir_request receive;
  struct piece sum;
} inbox[SLOTS];

static weir_node aggregator;
static uint16_t worker, workers;
static uint64_t timeout_ns;
static uint32_t length;
static uint32_t* vector;  // each chunk is replaced by its sum

static uint32_t values_in(uint32_t chunk) { return weir_min(length - chunk * CHUNK_VALUES, (uint32_t)CHUNK_VALUES); }

static void transmit(struct slot* slot) {
  weir_send_start(&slot->send, aggregator, PIECES_QUEUE, &slot->piece, piece_bytes(values_in(slot->piece.chunk)));
  slot->deadline_ns = weir_now() + timeout_ns;
}

static void begin_chunk(uint32_t chunk) {
  struct slot* slot = &slots[chunk % SLOTS];
  slot->deadline_ns = NEVER;
  if (chunk * CHUNK_VALUES >= length) return;
  slot->piece.chunk = chunk;
  slot->piece.worker = worker;
  slot->piece.workers = workers;
  memcpy(slot->piece.values, vector + chunk * CHUNK_VALUES, 4 * values_in(chunk));
  transmit(slot);
}

static void take_sum(const struct piece* sum) {
  struct slot* slot = &slots[sum->chunk % SLOTS];
  if (slot->deadline_ns == NEVER || sum->chunk != slot->piece.chunk) return;  // it had this one already
  memcpy(vector + sum->chunk * CHUNK_VALUES, sum->values, 4 * values_in(sum->chunk));
  weir_wait(&slot->send);
  begin_chunk(sum->chunk + SLOTS);
}

static struct slot* most_urgent(void) {
  struct slot* first = slots;
  for (struct slot* slot = slots; slot != slots + SLOTS; slot++) {
    if (slot->deadline_ns < first->deadline_ns) first = slot;
  }
  return first;
}

static void post_receive(uint32_t place) {
  weir_receive_start(&inbox[place].receive, aggregator, SUMS_QUEUE, &inbox[place].sum, sizeof inbox[place].sum);
}

// Returns how many pieces it sent again.
static uint32_t allreduce(void) {
  uint32_t retransmissions = 0;
  for (uint32_t i = 0; i < SLOTS; i++) post_receive(i);
  for (uint32_t chunk = 0; chunk < SLOTS; chunk++) begin_chunk(chunk);
  uint32_t next = 0;
  for (struct slot* slot = NULL; (slot = most_urgent())->deadline_ns != NEVER;) {
    if (weir_wait_until(&inbox[next].receive, slot->deadline_ns)) {
      take_sum(&inbox[next].sum);
      post_receive(next);
      next = (next + 1) % SLOTS;
    } else {
      weir_wait(&slot->send);
      transmit(slot);
      retransmissions++;
    }
  }
  return retransmissions;
}

// Element i of a worker's vector is its factor times scramble(i), so the sum is known without the others' vectors.
static uint32_t scramble(uint32_t number) {
  const uint32_t mixed = (number + 1) * 0x9e3779b1U;
  return (mixed ^ mixed >> 15) * 0x85ebca6bU | 1;
}

static uint32_t factor_of(uint32_t some_worker) { return scramble(~some_worker - 1); }

static void check_sums(void) {
  uint32_t factors = 0;
  for (uint32_t other = 0; other < workers; other++) factors += factor_of(other);
  for (uint32_t i = 0; i < length; i++) {
    if (vector[i] == factors * scramble(i)) continue;
    fprintf(stderr, "worker %u, element %u: ", worker, i);
    weir_fail("the sum is wrong");
  }
  weir_metric("checked_elements", length);
}

int main(int argc, char** argv) {
  (void)argc;
  const struct job job = {.args = argv + 1};
  if (weir_mtu() < sizeof(struct piece)) job_refuse("a piece needs an MTU of %zu bytes", sizeof(struct piece));
  worker = weir_self() - weir_node_named("host0");
  workers = job_number(&job, "workers");
  timeout_ns = 1000 * job_number(&job, "timeout_us");
  // A slot's pieces are added one after the other, so a sum takes longer with more workers.
  if (timeout_ns == 0) timeout_ns = 30000 + 30000 * workers;
  length = (job_number(&job, "size") + 3) / 4;
  vector = job_allocate(4 * (size_t)length);
  const uint32_t factor = factor_of(worker);
  for (uint32_t i = 0; i < length; i++) vector[i] = factor * scramble(i);
  aggregator = weir_node_named("switch0");
  job_handler(aggregator, "aggregate");  // waits for the switch to boot

  weir_measure_begin();
  const uint32_t retransmissions = allreduce();
  weir_measure_end();
  weir_metric("retransmissions", retransmissions);
  check_sums();
  return 0;
}
