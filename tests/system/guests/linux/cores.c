// Each rank says which cores its OpenMP threads run on, and how long they take over a fixed amount of work.
#define _GNU_SOURCE  // NOLINT(bugprone-reserved-identifier)
#include <mpi.h>
#include <sched.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

int main(int argc, char** argv) {
  int rank = 0, ranks = 0;
  unsigned long cores = 0, sum = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const double start = MPI_Wtime();
#pragma omp parallel for reduction(| : cores) reduction(+ : sum)
  for (unsigned long i = 0; i < 1200000; i++) {
    if (i % 1000 == 999) cores |= 1UL << sched_getcpu();
    sum += i * i % 7;
  }
  const double seconds = MPI_Wtime() - start;

  // Messages go from any core.
  cpu_set_t last;
  CPU_ZERO(&last);
  CPU_SET(sysconf(_SC_NPROCESSORS_CONF) - 1, &last);
  sched_setaffinity(0, sizeof last, &last);
  for (int round = 0; round < 20; round++) {
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_UNSIGNED_LONG, MPI_SUM, MPI_COMM_WORLD);
    sum /= ranks;
  }
  printf("%d %lx %d %lu %f\n", rank, cores, sched_getcpu(), sum, seconds);
  return MPI_Finalize();
}
