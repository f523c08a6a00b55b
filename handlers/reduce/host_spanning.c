// Reductions behind plain switches. Every element goes up a spanning tree of the hosts in ceil(log2 p) steps, which is
// the least there can be; only a reduction to all takes one more, where p is not a power of two.
#include "reduction.h"

enum { QUEUE = 0, VECTOR_BYTES = ELEMENTS * sizeof(uint32_t), MOST_STEPS = 16 };

static _Alignas(128) uint32_t incoming[MOST_STEPS][ELEMENTS];

static void combine_into_result(struct reduction* reduction, const uint32_t* a, const uint32_t* b, uint32_t count) {
#define COMBINE_IF(op) \
  if (reduction->operation == (op)) return combine(op, reduction->result, a, b, count);
  EACH_OPERATION(COMBINE_IF)
}

static void start_send(struct weir_request* request, const struct reduction* reduction, uint32_t rank,
                       const uint32_t* data, uint32_t count) {
  weir_send_start(request, group_node(&reduction->group, rank), QUEUE, data, count * sizeof *data);
}

static void start_receive(struct weir_request* request, const struct reduction* reduction, uint32_t rank,
                          uint32_t* buffer) {
  weir_receive_start(request, group_node(&reduction->group, rank), QUEUE, buffer, VECTOR_BYTES);
}

static void send_vector(const struct reduction* reduction, uint32_t rank, const uint32_t* vector) {
  struct weir_request send;
  start_send(&send, reduction, rank, vector, ELEMENTS);
  weir_poll(&send);
}

static void receive_vector(const struct reduction* reduction, uint32_t rank, uint32_t* vector) {
  struct weir_request receive;
  start_receive(&receive, reduction, rank, vector);
  weir_poll(&receive);
}

// Sends some elements to one host, and receives some from another into incoming[0].
static void exchange(const struct reduction* reduction, uint32_t to, const uint32_t* data, uint32_t sent, uint32_t from,
                     uint32_t received) {
  struct weir_request send;
  struct weir_request receive;
  if (sent != 0) start_send(&send, reduction, to, data, sent);
  if (received != 0) start_receive(&receive, reduction, from, incoming[0]);
  if (sent != 0) weir_poll(&send);
  if (received != 0) weir_poll(&receive);
}

// A binomial tree.
static void reduce_to_one(struct reduction* reduction) {
  const uint32_t rank = reduction->group.rank;
  struct weir_request receives[MOST_STEPS];
  uint32_t children = 0;
  for (uint32_t bit = 1; (rank & bit) == 0 && rank + bit < reduction->group.size; bit *= 2, children++)
    start_receive(&receives[children], reduction, rank + bit, incoming[children]);
  const uint32_t* partial = reduction->vector;
  for (uint32_t child = 0; child < children; child++, partial = reduction->result) {
    weir_poll(&receives[child]);
    combine_into_result(reduction, partial, incoming[child], ELEMENTS);
  }
  if (rank != 0) send_vector(reduction, rank & (rank - 1), partial);
}

// Recursive doubling: a binomial tree to every host at once. Each host past the largest power of two has a partner.
static void reduce_to_all(struct reduction* reduction) {
  const uint32_t rank = reduction->group.rank;
  uint32_t core = 1;
  while (core * 2 <= reduction->group.size) core *= 2;
  if (rank >= core) {
    send_vector(reduction, rank - core, reduction->vector);
    receive_vector(reduction, rank - core, reduction->result);
    return;
  }
  const bool has_partner = rank + core < reduction->group.size;
  const uint32_t* partial = has_partner ? reduction->result : reduction->vector;
  if (has_partner) {
    receive_vector(reduction, rank + core, incoming[0]);
    combine_into_result(reduction, reduction->vector, incoming[0], ELEMENTS);
  }
  for (uint32_t bit = 1; bit < core; bit *= 2, partial = reduction->result) {
    exchange(reduction, rank ^ bit, partial, ELEMENTS, rank ^ bit, ELEMENTS);
    combine_into_result(reduction, partial, incoming[0], ELEMENTS);
  }
  if (has_partner) send_vector(reduction, rank + core, reduction->result);
}

// Recursive halving around a ring, for any count of hosts. A host holds the shares of the `held` hosts from itself on,
// and at each step hands the farther half to the host at which that half starts.
static void reduce_distributed(struct reduction* reduction) {
  const uint32_t rank = reduction->group.rank;
  const uint32_t hosts = reduction->group.size;
  const uint32_t own = share_begin(reduction, rank);
  uint32_t* shares = reduction->result;
  for (uint32_t i = 0; i < ELEMENTS; i++) shares[i] = reduction->vector[(own + i) % ELEMENTS];
  for (uint32_t held = hosts, kept = 0; held > 1; held = kept) {
    kept = (held + 1) / 2;
    const uint32_t cut = share_begin(reduction, rank + kept);
    const uint32_t received = share_begin(reduction, rank + held - kept) - own;
    exchange(reduction, rank + kept, shares + (cut - own), share_begin(reduction, rank + held) - cut,
             rank + hosts - kept, received);
    combine_into_result(reduction, shares, incoming[0], received);
  }
}

void reduce_on_hosts(struct reduction* reduction) {
  static void (*const kAlgorithms[KINDS])(struct reduction*) = {reduce_to_one, reduce_to_all, reduce_distributed};
  kAlgorithms[reduction->kind](reduction);
}
