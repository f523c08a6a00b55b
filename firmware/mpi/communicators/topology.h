// Topologies. Ranks are never reordered.
#pragma once

#include "../core.h"

// One allocation, so that it can be copied.
struct wmpi_topology {
  size_t bytes;
  int kind;
  int size;    // dimensions or nodes
  int length;  // of the dimensions and whether each is periodic, or of the graph's index and edges
  int source_count, destination_count;
  bool is_weighted;
  int values[];  // those, and then this rank's sources, their weights, its destinations and their weights
};

struct neighbours {
  int count;
  int *ranks, *weights;
};

// Gives the communicator a topology whose values are all zero.
struct wmpi_topology* wmpi_attach_topology(MPI_Comm comm, int kind, int size, int length, int sources,
                                           int destinations);

static inline struct neighbours neighbours_at(int* values, int count) {
  return (struct neighbours){count, values, values + count};
}

static inline struct neighbours wmpi_sources(MPI_Comm comm) {
  return neighbours_at(comm->topology->values + comm->topology->length, comm->topology->source_count);
}

static inline struct neighbours wmpi_destinations(MPI_Comm comm) {
  const struct neighbours sources = wmpi_sources(comm);
  return neighbours_at(sources.weights + sources.count, comm->topology->destination_count);
}

static inline int check_topology(MPI_Comm comm, int kind) {
  return comm->topology != NULL && comm->topology->kind == kind ? MPI_SUCCESS : MPI_ERR_TOPOLOGY;
}

static inline void copy_at_most(int room, int* to, int count, const int* from) {
  for (int i = 0; i < room && i < count; i++) to[i] = from[i];
}
