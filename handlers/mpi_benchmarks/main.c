// usage: mpi_benchmarks [NAME BYTES REPEATS QUEUED]
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "benchmarks.h"

static const struct {
  const char* name;
  void (*run)(const struct trial*);
} benchmarks[] = {{"ping_pong", ping_pong},
                  {"stream", stream},
                  {"stream_both_ways", stream_both_ways},
                  {"receive_late", receive_late},
                  {"incast", incast},
                  {"post_combined", post_combined},
                  {"post_separately", post_separately},
                  {"barrier", barrier},
                  {"allreduce", allreduce},
                  {"reduce", reduce},
                  {"allgather", allgather}};

void* allocate(size_t bytes) {
  void* memory = memalign(64, bytes + 1);
  if (memory != NULL) return memset(memory, 0, bytes);
  fprintf(stderr, "the host has no room for %zu more bytes\n", bytes);
  exit(EXIT_FAILURE);
}

double time_steps(const struct trial* trial, void (*step)(const struct trial*)) {
  for (int i = 0; i < WARM_UPS; i++) step(trial);
  MPI_Barrier(WORLD);
  if (trial->rank == 0) weir_measure_begin();
  const double start = MPI_Wtime();
  for (int i = 0; i < trial->repeats; i++) step(trial);
  const double seconds = MPI_Wtime() - start;
  if (trial->rank == 0) weir_measure_end();
  return seconds * 1e9 / trial->repeats;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  static char* defaults[] = {"", "ping_pong", "8", "20", "0"};
  if (argc == 1) argc = 5, argv = defaults;
  struct trial trial = {0};
  MPI_Comm_rank(WORLD, &trial.rank);
  MPI_Comm_size(WORLD, &trial.ranks);
  for (size_t i = 0; argc == 5 && trial.ranks > 1 && i < sizeof benchmarks / sizeof *benchmarks; i++) {
    if (strcmp(argv[1], benchmarks[i].name) != 0) continue;
    trial.bytes = atoi(argv[2]);
    trial.repeats = atoi(argv[3]);
    trial.queued = atoi(argv[4]);
    trial.sent = allocate(trial.bytes);
    trial.received = allocate(trial.bytes);
    benchmarks[i].run(&trial);
    free(trial.sent);
    free(trial.received);
    return MPI_Finalize();
  }
  if (trial.rank == 0) fputs("usage: mpi_benchmarks NAME BYTES REPEATS QUEUED, on two ranks or more\n", stderr);
  MPI_Finalize();
  return EXIT_FAILURE;
}
