// The hosts of an application that runs on several: host0, host1 and so on, from one entry with a `count`.
#pragma once

#include "job.h"

struct group {
  weir_node first;  // host0; the others follow it
  uint32_t size;
  uint32_t rank;  // of this host
};

// Reads the argument hosts.
struct group group_from(const struct job* job);

static inline weir_node group_node(const struct group* group, uint32_t rank) {
  return (weir_node)(group->first + rank % group->size);
}

// The node whose name is the prefix and then the number.
weir_node group_node_named(const char* prefix, uint32_t number);

// Returns once every host has called it. It uses the last of the user's queues.
void group_barrier(const struct group* group);

// Returns on every host at the same tick, with the network quiet. Hosts leave a barrier microseconds apart.
void group_start_together(const struct group* group);
