// The measurements behind the SeaStar paper's figures. Each reports its own metrics, and marks its timed part as the
// measured region.
#pragma once

#include <mpi.h>
#include <stdbool.h>
#include <stdlib.h>

#include <weir/results.h>

struct trial {
  int rank;
  int ranks;
  int bytes;
  int repeats;  // timed, after a few that warm the caches
  int queued;   // receives that are posted and never match
  char* sent;
  char* received;
};

#define WORLD MPI_COMM_WORLD
#define WARM_UPS 2

// Zero, and aligned to a cache line.
void* allocate(size_t bytes);

// Does `step` untimed and then timed, and gives the nanoseconds that one takes at this rank.
double time_steps(const struct trial* trial, void (*step)(const struct trial*));

void ping_pong(const struct trial* trial);
void stream(const struct trial* trial);
void stream_both_ways(const struct trial* trial);
void receive_late(const struct trial* trial);
void incast(const struct trial* trial);
void post_combined(const struct trial* trial);
void post_separately(const struct trial* trial);
void barrier(const struct trial* trial);
void allreduce(const struct trial* trial);
void reduce(const struct trial* trial);
void allgather(const struct trial* trial);
