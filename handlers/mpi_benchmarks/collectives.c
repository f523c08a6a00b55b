// As the Pallas suite times them: many calls in a row, and the longest time of any rank.
#include "benchmarks.h"

static void report_slowest(const struct trial* trial, void (*step)(const struct trial*)) {
  const double ours = time_steps(trial, step);
  double slowest = 0;
  MPI_Reduce(&ours, &slowest, 1, MPI_DOUBLE, MPI_MAX, 0, WORLD);
  if (trial->rank == 0) weir_metric_real("latency_ns", slowest);
}

static int doubles(const struct trial* trial) { return trial->bytes / (int)sizeof(double); }

static void barrier_step(const struct trial* trial) {
  (void)trial;
  MPI_Barrier(WORLD);
}

static void allreduce_step(const struct trial* trial) {
  MPI_Allreduce(trial->sent, trial->received, doubles(trial), MPI_DOUBLE, MPI_SUM, WORLD);
}

static void reduce_step(const struct trial* trial) {
  MPI_Reduce(trial->sent, trial->received, doubles(trial), MPI_DOUBLE, MPI_SUM, 0, WORLD);
}

static void allgather_step(const struct trial* trial) {
  MPI_Allgather(trial->sent, trial->bytes, MPI_BYTE, trial->received, trial->bytes, MPI_BYTE, WORLD);
}

void barrier(const struct trial* trial) { report_slowest(trial, barrier_step); }

void allreduce(const struct trial* trial) { report_slowest(trial, allreduce_step); }

void reduce(const struct trial* trial) { report_slowest(trial, reduce_step); }

void allgather(const struct trial* trial) {
  struct trial with_room = *trial;
  with_room.received = allocate((size_t)trial->bytes * trial->ranks);
  report_slowest(&with_room, allgather_step);
  free(with_room.received);
}
