#include "group.h"

#include <stdio.h>

enum { BARRIER_QUEUE = WEIR_USER_QUEUES - 1 };

weir_node group_node_named(const char* prefix, uint32_t number) {
  char name[64];
  snprintf(name, sizeof name, "%s%u", prefix, number);
  return weir_node_named(name);
}

struct group group_from(const struct job* job) {
  const weir_node first = group_node_named("host", 0);
  const struct group group = {first, (uint32_t)job_number(job, "hosts"), (uint32_t)(weir_self() - first)};
  if (group.rank >= group.size || group_node_named("host", group.rank) != weir_self())
    weir_fail("the hosts must be one entry of 'nodes', with the param hosts as its count");
  return group;
}

// A dissemination barrier that also finds the tick at which the last host came to it.
static uint64_t last_arrival(const struct group* group) {
  uint64_t last = weir_ticks();
  for (uint32_t distance = 1; distance < group->size; distance *= 2) {
    uint64_t heard = 0;
    weir_send(group_node(group, group->rank + distance), BARRIER_QUEUE, &last, sizeof last);
    weir_receive(group_node(group, group->rank + group->size - distance), BARRIER_QUEUE, &heard, sizeof heard);
    if (heard > last) last = heard;
  }
  return last;
}

void group_barrier(const struct group* group) { last_arrival(group); }

void group_start_together(const struct group* group) {
  const uint64_t first = last_arrival(group);
  const uint64_t second = last_arrival(group);
  // The first barrier shows how long the second can take. Allow twice that, and a little for the way out of here.
  weir_sleep_until(second + 2 * (second - first) + 100);
}
