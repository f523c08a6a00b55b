// Solves Poisson's equation on a long strip by conjugate gradients, and then takes histograms of the solution.
// docs/collectives.md uses it. Each phase adds its time, in microseconds, to the run's metrics.
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#include <weir/results.h>

enum { WIDTH = 32, STEPS = 3, FEW_ROWS = 4, MANY_ROWS = 256, FEW_BINS = 512, MANY_BINS = 16384 };

// Each rank has some rows of the strip. The direction has a row more on both sides, for its neighbours' values.
static double solution[MANY_ROWS][WIDTH], residual[MANY_ROWS][WIDTH], product[MANY_ROWS][WIDTH];
static double direction[MANY_ROWS + 2][WIDTH + 2];
static double bins[MANY_BINS];
static int rank, ranks;

static double sum_of_all(double ours) {
  MPI_Allreduce(MPI_IN_PLACE, &ours, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return ours;
}

static void exchange_edges(int rows) {
  const int above = rank > 0 ? rank - 1 : MPI_PROC_NULL, below = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL;
  MPI_Request requests[4];
  MPI_Status statuses[4];
  MPI_Irecv(&direction[0][1], WIDTH, MPI_DOUBLE, above, 0, MPI_COMM_WORLD, &requests[0]);
  MPI_Irecv(&direction[rows + 1][1], WIDTH, MPI_DOUBLE, below, 0, MPI_COMM_WORLD, &requests[1]);
  MPI_Isend(&direction[1][1], WIDTH, MPI_DOUBLE, above, 0, MPI_COMM_WORLD, &requests[2]);
  MPI_Isend(&direction[rows][1], WIDTH, MPI_DOUBLE, below, 0, MPI_COMM_WORLD, &requests[3]);
  MPI_Waitall(4, requests, statuses);
}

#define EACH_POINT               \
  for (int y = 0; y < rows; y++) \
    for (int x = 0; x < WIDTH; x++)
#define DIRECTION(down, right) direction[y + 1 + (down)][x + 1 + (right)]

// Each of these two gives the square of the residual's norm.

static double start(int rows) {
  double norm = 0;
  for (int x = 0; x < WIDTH; x++) direction[rows + 1][x + 1] = 0;
  EACH_POINT {
    solution[y][x] = 0;
    DIRECTION(0, 0) = residual[y][x] = ((rank * rows + y) * 7 + x * 13) % 17 - 8;
    norm += residual[y][x] * residual[y][x];
  }
  return sum_of_all(norm);
}

static double step(int rows, double norm) {
  double curvature = 0, next_norm = 0;
  exchange_edges(rows);
  EACH_POINT {
    product[y][x] = 4 * DIRECTION(0, 0) - DIRECTION(-1, 0) - DIRECTION(1, 0) - DIRECTION(0, -1) - DIRECTION(0, 1);
    curvature += DIRECTION(0, 0) * product[y][x];
  }
  const double length = norm / sum_of_all(curvature);
  EACH_POINT {
    solution[y][x] += length * DIRECTION(0, 0);
    residual[y][x] -= length * product[y][x];
    next_norm += residual[y][x] * residual[y][x];
  }
  next_norm = sum_of_all(next_norm);
  const double turn = next_norm / norm;
  EACH_POINT DIRECTION(0, 0) = residual[y][x] + turn * DIRECTION(0, 0);
  return next_norm;
}

// From the moment when all ranks are ready, to that when the last is done. The ranks' clocks agree.
static void report_time(const char* name, double began, int repeats) {
  double times[2] = {began, MPI_Wtime()};
  MPI_Allreduce(MPI_IN_PLACE, times, 2, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  if (rank == 0) weir_metric_real(name, (times[1] - times[0]) * 1e6 / repeats);
}

static void solve(const char* name, int rows) {
  const double first_norm = start(rows);
  double norm = step(rows, first_norm);
  const double began = MPI_Wtime();
  for (int i = 0; i < STEPS; i++) norm = step(rows, norm);
  report_time(name, began, STEPS);
  if (rank == 0) printf("%d rows a rank: the residual fell to %.6f\n", rows, sqrt(norm / first_norm));
}

static void take_histogram(const char* name, int count, int rows) {
  for (int bin = 0; bin < count; bin++) bins[bin] = 0;
  EACH_POINT bins[(int)(fabs(solution[y][x]) * count / 8) % count]++;
  MPI_Barrier(MPI_COMM_WORLD);
  const double began = MPI_Wtime();
  MPI_Allreduce(MPI_IN_PLACE, bins, count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  report_time(name, began, 1);
  double points = 0;
  for (int bin = 0; bin < count; bin++) points += bins[bin];
  if (points != (double)ranks * rows * WIDTH) MPI_Abort(MPI_COMM_WORLD, 1);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  // The first short call and the first long one each set up a tree in the switches.
  const double began = MPI_Wtime();
  sum_of_all(0);
  MPI_Allreduce(MPI_IN_PLACE, bins, FEW_BINS, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  report_time("first_calls", began, 1);

  solve("small_step", FEW_ROWS);
  solve("large_step", MANY_ROWS);
  take_histogram("short_histogram", FEW_BINS, MANY_ROWS);
  take_histogram("long_histogram", MANY_BINS, MANY_ROWS);
  return MPI_Finalize();
}
