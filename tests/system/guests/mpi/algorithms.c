// The collectives that have a choice of algorithms, at lengths that divide badly, blocking or not and in place or not.
#include "checks.h"

// Items have a gap, which no call may write.
struct item {
  int value, gap;
};

#define GAP (-7)
#define CALL(blocking, nonblocking, ...) \
  (variant.blocks ? blocking(__VA_ARGS__, WORLD) : nonblocking(__VA_ARGS__, WORLD, &request) ?: await(&request))

static struct variant {
  bool blocks, is_in_place;
  int count, root;
  MPI_Datatype type;
  MPI_Op op;
} variant;
static MPI_Request request;

static int await(MPI_Request* pending) { return MPI_Wait(pending, MPI_STATUS_IGNORE); }

static void add(void* in, void* inout, int* count, MPI_Datatype* type) {
  (void)type;
  for (int i = 0; i < *count; i++) ((struct item*)inout)[i].value += ((struct item*)in)[i].value;
}

// Plain integers lie side by side.
static int* at(int* values, int i) { return values + (variant.type == MPI_INT ? i : 2 * i); }
static int value_of(int from, int i) { return from * 1009 + i; }
static int sum_of(int i) { return size * (size - 1) / 2 * 1009 + size * i; }

static int* make_values(int count, int from) {
  int* values = malloc((2 * count + 1) * sizeof(int));
  for (int i = 0; i <= 2 * count; i++) values[i] = GAP;
  for (int i = 0; i < count; i++) *at(values, i) = value_of(from, i);
  return values;
}

static void free_values(int* values, int count) {
  for (int i = 0; variant.type != MPI_INT && i < count; i++) CHECK(at(values, i)[1] == GAP);
  CHECK(*at(values, count) == GAP);
  free(values);
}

static void check_whole_vectors(void) {
  const int count = variant.count, root = variant.root;
  int *in = make_values(count, rank), *out = make_values(count, variant.is_in_place ? rank : -1);
  CALL(MPI_Allreduce, MPI_Iallreduce, variant.is_in_place ? MPI_IN_PLACE : in, out, count, variant.type, variant.op);
  for (int i = 0; i < count; i++) CHECK(*at(out, i) == sum_of(i));
  for (int i = 0; i < count; i++) *at(out, i) = variant.is_in_place ? *at(in, i) : 0;
  const void* given = variant.is_in_place && rank == root ? MPI_IN_PLACE : in;
  CALL(MPI_Reduce, MPI_Ireduce, given, rank == root ? out : NULL, count, variant.type, variant.op, root);
  CALL(MPI_Bcast, MPI_Ibcast, out, count, variant.type, root);
  for (int i = 0; i < count; i++) CHECK(*at(out, i) == sum_of(i) && *at(in, i) == value_of(rank, i));
  free_values(in, count);
  free_values(out, count);
}

// Every third rank has no part.
static void check_listed_parts(void) {
  int counts[size], starts[size], total = 0;
  for (int r = 0; r < size; total += counts[r++]) {
    counts[r] = (r + 1) % 3 * variant.count / size;
    starts[r] = total;
  }
  int *in = make_values(total, rank), *out = make_values(total, variant.is_in_place ? rank : -1);
  CALL(MPI_Reduce_scatter, MPI_Ireduce_scatter, variant.is_in_place ? MPI_IN_PLACE : in, out, counts, variant.type,
       variant.op);
  for (int i = 0; i < counts[rank]; i++) *at(in, starts[rank] + i) = *at(out, i);
  CALL(MPI_Allgatherv, MPI_Iallgatherv, variant.is_in_place ? MPI_IN_PLACE : out, counts[rank], variant.type, in,
       counts, starts, variant.type);
  for (int i = 0; i < total; i++) CHECK(*at(in, i) == sum_of(i));
  free_values(in, total);
  free_values(out, total);
}

static void check_equal_parts(void) {
  const int each = (variant.count + size - 1) / size, total = each * size;
  int *in = make_values(total, rank), *out = make_values(total, variant.is_in_place ? rank : -1);
  CALL(MPI_Alltoall, MPI_Ialltoall, variant.is_in_place ? MPI_IN_PLACE : in, each, variant.type, out, each,
       variant.type);
  for (int i = 0; i < total; i++) CHECK(*at(out, i) == value_of(i / each, rank * each + i % each));
  CALL(MPI_Reduce_scatter_block, MPI_Ireduce_scatter_block, in, out, each, variant.type, variant.op);
  CALL(MPI_Allgather, MPI_Iallgather, out, each, variant.type, in, each, variant.type);
  for (int i = 0; i < total; i++) CHECK(*at(in, i) == sum_of(i));
  free_values(in, total);
  free_values(out, total);
}

void check_algorithms(void) {
  static const int counts[] = {0, 1, 2, 5, 13, 67, 1031, 17011};
  MPI_Datatype item;
  MPI_Op sum;
  MPI_Type_create_resized(MPI_INT, 0, sizeof(struct item), &item);
  MPI_Type_commit(&item);
  MPI_Op_create(add, true, &sum);
  for (int turn = 0; turn < 2 * COUNT(counts); turn++) {
    const bool has_gaps = turn % 2;
    variant = (struct variant){shared_random(2),    shared_random(2),          counts[turn / 2],
                               shared_random(size), has_gaps ? item : MPI_INT, has_gaps ? sum : MPI_SUM};
    check_whole_vectors();
    check_listed_parts();
    check_equal_parts();
  }
  MPI_Op_free(&sum);
  MPI_Type_free(&item);
}
