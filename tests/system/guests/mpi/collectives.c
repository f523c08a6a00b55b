// The collectives that only move data.
#include <unistd.h>

#include "checks.h"

static int value(int from, int to, int i) { return (from * 1000 + to) * 1000 + i; }

// A buffer with a part for each rank. Listed parts differ in length, lie in reverse, and have gaps.
struct parts {
  int *values, *counts, *starts, total;
};

static int listed_count(int length, int a, int b) { return (a + b) % 3 * length; }

static struct parts make_parts(int length, bool is_listed, int other) {
  struct parts parts = {NULL, calloc(size, sizeof(int)), calloc(size, sizeof(int)), 0};
  for (int turn = 0; turn < size; turn++) {
    const int r = is_listed ? size - 1 - turn : turn;
    parts.counts[r] = is_listed ? listed_count(length, r, other) : length;
    parts.starts[r] = parts.total;
    parts.total += parts.counts[r] + is_listed;
  }
  parts.values = calloc(parts.total + 1, sizeof(int));
  return parts;
}

static int* part(struct parts parts, int r) { return parts.values + parts.starts[r]; }

static void fill(int* values, int count, int from, int to) {
  for (int i = 0; i < count; i++) values[i] = value(from, to, i) + 1;
}

// Clears what it has checked.
static void expect(int* values, int count, int from, int to) {
  for (int i = 0; i < count; i++) CHECK(values[i] == value(from, to, i) + 1);
  memset(values, 0, count * sizeof(int));
}

static void expect_from_all(struct parts parts, int to) {
  for (int r = 0; r < size; r++) expect(part(parts, r), parts.counts[r], r, to);
  for (int i = 0; i <= parts.total; i++) CHECK(parts.values[i] == 0);
}

static void free_parts(struct parts parts) {
  free(parts.values);
  free(parts.counts);
  free(parts.starts);
}

static void check_gathers(int length, bool is_listed, bool in_place, int root) {
  const struct parts all = make_parts(length, is_listed, 1);
  const int count = all.counts[rank];
  int* ours = malloc((count + 1) * sizeof(int));
  fill(ours, count, rank, 0);
  const bool is_in_all = in_place && rank == root;
  void* given = is_in_all ? MPI_IN_PLACE : ours;
  if (is_in_all) fill(part(all, rank), count, rank, 0);
  if (is_listed) MPI_Gatherv(given, count, MPI_INT, all.values, all.counts, all.starts, MPI_INT, root, WORLD);
  if (!is_listed) MPI_Gather(given, count, MPI_INT, all.values, length, MPI_INT, root, WORLD);
  if (rank == root) expect_from_all(all, 0);

  if (in_place) fill(part(all, rank), count, rank, 0);
  if (is_listed)
    MPI_Allgatherv(in_place ? MPI_IN_PLACE : ours, count, MPI_INT, all.values, all.counts, all.starts, MPI_INT, WORLD);
  if (!is_listed) MPI_Allgather(in_place ? MPI_IN_PLACE : ours, count, MPI_INT, all.values, length, MPI_INT, WORLD);
  expect_from_all(all, 0);

  for (int r = 0; rank == root && r < size; r++) fill(part(all, r), all.counts[r], 7, r);
  if (is_listed) MPI_Scatterv(all.values, all.counts, all.starts, MPI_INT, given, count, MPI_INT, root, WORLD);
  if (!is_listed) MPI_Scatter(all.values, length, MPI_INT, given, count, MPI_INT, root, WORLD);
  expect(is_in_all ? part(all, rank) : ours, count, 7, rank);
  free(ours);
  free_parts(all);
}

static void check_alltoall(int length, bool is_listed, bool in_place) {
  const struct parts out = make_parts(length, is_listed, rank), in = make_parts(length, is_listed, rank);
  for (int r = 0; r < size; r++) fill(part(in_place ? in : out, r), out.counts[r], rank, r);
  const void* given = in_place ? MPI_IN_PLACE : out.values;
  if (is_listed) MPI_Alltoallv(given, out.counts, out.starts, MPI_INT, in.values, in.counts, in.starts, MPI_INT, WORLD);
  if (!is_listed) MPI_Alltoall(given, length, MPI_INT, in.values, length, MPI_INT, WORLD);
  expect_from_all(in, rank);
  free_parts(out);
  free_parts(in);
}

static void check_gather_into_columns(void) {
  MPI_Datatype column, narrow;
  MPI_Type_vector(2, 1, size, MPI_INT, &column);
  MPI_Type_create_resized(column, 0, sizeof(int), &narrow);
  MPI_Type_commit(&narrow);
  int matrix[2 * size];
  MPI_Gather((int[]){rank, size + rank}, 2, MPI_INT, matrix, 1, narrow, 0, WORLD);
  for (int i = 0; rank == 0 && i < 2 * size; i++) CHECK(matrix[i] == i);
  MPI_Type_free(&column);
  MPI_Type_free(&narrow);
}

static void check_barrier(void) {
  MPI_Barrier(WORLD);
  const double start = MPI_Wtime();
  if (rank == size / 2) usleep(20000);
  double asleep = MPI_Wtime() - start;
  MPI_Barrier(WORLD);
  const double waited = MPI_Wtime() - start;
  MPI_Bcast(&asleep, 1, MPI_DOUBLE, size / 2, WORLD);
  CHECK(asleep >= 0.02 && MPI_Wtick() > 0);
#ifdef MPICH  // whose ranks may leave the first barrier long after each other on a busy machine
  (void)waited;
#else
  CHECK(waited > 0.019 && waited < 0.021);
#endif
}

void check_collectives(void) {
  check_barrier();
  for (int root = 0; root < size; root += size / 2 + 1) {
    const int length = root == 0 ? 5 : LONG_BYTES;
    unsigned char* bytes = make_bytes(length, rank);
    MPI_Bcast(bytes, length, MPI_BYTE, root, WORLD);
    CHECK(holds_bytes(bytes, length, root));
  }
  for (int variant = 0; variant < 8; variant++) {
    const int length = variant & 4 ? 300 : 3;
    check_gathers(length, variant & 1, variant & 2, variant / 2 % size);
    check_alltoall(length, variant & 1, variant & 2);
  }
  check_gather_into_columns();
}
