// Each switch that has storage nodes deals their shares. The host of its first share starts it; the rest only receive.
#include <string.h>

#include "distribution.h"

static weir_node storage_of(uint32_t rank) { return group_node_named("storage", rank); }

static weir_node switch_of(const struct group* group, uint32_t rank) {
  return weir_next_hop(storage_of(rank), group->first);
}

// One invocation, for the shares from `first` up to `end`.
struct order {
  struct weir_call call;
  struct sort_args args;
  void* tables;
  uint32_t table_bytes;
};

static struct order make_order(const struct distribution* distribution, uint32_t first, uint32_t end) {
  const struct group* group = &distribution->group;
  const struct job* job = &distribution->job;
  struct order order = {.call = {.handler = job_handler(switch_of(group, first), "sort")},
                        .args = {group->first, group->size, end - first, job->request_bytes, job->outstanding},
                        .table_bytes = (end - first) * sizeof(struct weir_file) + group->size * sizeof(uint32_t)};
  struct weir_file* share = order.tables = job_allocate(order.table_bytes);
  order.call.stream_length = order.table_bytes;
  for (uint32_t rank = first; rank < end; rank++, share++) {
    *share = job_open(storage_of(rank), "input");
    order.call.stream_length += share->size;
  }
  memcpy(share, distribution->splitters, group->size * sizeof(uint32_t));
  return order;
}

void distribute_on_switches(struct distribution* distribution) {
  const struct group* group = &distribution->group;
  struct intake intake = intake_create(&distribution->pile, group->size, true);
  struct order order = {0};
  for (uint32_t first = 0, end = 0; first < group->size; first = end) {
    const weir_node dealer = switch_of(group, first);
    for (end = first + 1; end < group->size && switch_of(group, end) == dealer;) end++;
    intake_add_sender(&intake, dealer);
    if (first == group->rank) order = make_order(distribution, first, end);
  }

  struct weir_request sends[2];
  group_start_together(group);
  weir_measure_begin();
  if (order.tables != NULL) {
    weir_invoke_start(&sends[0], &order.call, &order.args, sizeof order.args);
    weir_stream_write_start(&sends[1], &order.call, 0, order.tables, order.table_bytes);
  }
  intake_finish(&intake);
  weir_measure_end();
}
