// One host's part in a reduction.
#pragma once

#include "../common/group.h"
#include "combine.h"
#include "protocol.h"

struct reduction {
  struct group group;
  enum kind kind;
  enum operation operation;
  struct weir_handler leaf;  // reduce_combine on this host's switch
  _Alignas(128) uint32_t vector[ELEMENTS];
  uint32_t result[ELEMENTS];  // from the first element that this host is to have
};

// Where a host's share of a distributed result starts. Ranks past the last go on into a second copy of the vector.
static inline uint32_t share_begin(const struct reduction* reduction, uint32_t rank) {
  return rank * ELEMENTS / reduction->group.size;
}

// The elements of the result that a host is to have.
static inline struct span wanted_by(const struct reduction* reduction, uint32_t rank) {
  if (reduction->kind == KIND_DISTRIBUTED)
    return (struct span){share_begin(reduction, rank), share_begin(reduction, rank + 1)};
  return (struct span){0, reduction->kind == KIND_ALL || rank == 0 ? ELEMENTS : 0};
}

// host_spanning.c
void reduce_on_hosts(struct reduction* reduction);

// host_switches.c. Every host calls the first once, and then waits at a barrier.
void prepare_switches(struct reduction* reduction);
void reduce_on_switches(struct reduction* reduction);

// host_data.c. Each seed gives other vectors.
void make_vector(struct reduction* reduction, uint32_t seed);
uint32_t expected_element(const struct reduction* reduction, uint32_t seed, uint32_t index);
