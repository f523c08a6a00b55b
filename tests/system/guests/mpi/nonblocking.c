// Many collectives are under way at once on two communicators, and each rank completes them in its own order.
#include "checks.h"

#define CALLS 40

enum kind { BARRIER, BCAST, GATHER, SCATTER, ALLREDUCE, SCAN, EXSCAN, ALLTOALLW, KINDS };

struct call {
  enum kind kind;
  int root, *in, *out;
  MPI_Datatype* types;
};

static void subtract(void* in, void* inout, int* count, MPI_Datatype* type) {
  (void)type;
  for (int i = 0; i < *count; i++) ((int*)inout)[i] += ((int*)in)[i] - 1;
}

// The type and the operation are freed while the call still needs them.
static void start(struct call* call, int seed, const int* ones, const int* offsets, MPI_Comm comm,
                  MPI_Request* request) {
  int *in = call->in = malloc(size * sizeof(int)), *out = call->out = calloc(size, sizeof(int));
  MPI_Datatype type, *types = call->types = malloc(size * sizeof(MPI_Datatype));
  MPI_Op op;
  MPI_Type_contiguous(1, MPI_INT, &type);
  MPI_Type_commit(&type);
  MPI_Op_create(subtract, true, &op);
  for (int r = 0; r < size; r++) {
    in[r] = seed + 100 * rank + r;
    types[r] = type;
  }
  if (call->kind == BARRIER) MPI_Ibarrier(comm, request);
  if (call->kind == BCAST) MPI_Ibcast(in, 1, type, call->root, comm, request);
  if (call->kind == GATHER) MPI_Igather(in, 1, type, out, 1, type, call->root, comm, request);
  if (call->kind == SCATTER) MPI_Iscatter(in, 1, type, out, 1, type, call->root, comm, request);
  if (call->kind == ALLREDUCE) MPI_Iallreduce(in, out, 1, type, op, comm, request);
  if (call->kind == SCAN) MPI_Iscan(in, out, 1, type, op, comm, request);
  if (call->kind == EXSCAN) MPI_Iexscan(in, out, 1, type, op, comm, request);
  if (call->kind == ALLTOALLW) MPI_Ialltoallw(in, ones, offsets, types, out, ones, offsets, types, comm, request);
  MPI_Op_free(&op);
  MPI_Type_free(&type);
}

static int reduced(int seed, int ranks) { return (seed - 1) * ranks + 50 * ranks * (ranks - 1) + 1; }

static void verify(struct call call, int seed) {
  CHECK(call.kind != BCAST || call.in[0] == seed + 100 * call.root);
  CHECK(call.kind != SCATTER || call.out[0] == seed + 100 * call.root + rank);
  CHECK(call.kind != ALLREDUCE || call.out[0] == reduced(seed, size));
  CHECK(call.kind != SCAN || call.out[0] == reduced(seed, rank + 1));
  CHECK(call.kind != EXSCAN || rank == 0 || call.out[0] == reduced(seed, rank));
  for (int r = 0; r < size; r++) {
    CHECK(call.kind != GATHER || rank != call.root || call.out[r] == seed + 100 * r);
    CHECK(call.kind != ALLTOALLW || call.out[r] == seed + 100 * r + rank);
  }
  free(call.in);
  free(call.out);
  free(call.types);
}

// Rank 0 must pass on the others' barrier while it waits for a message.
static void check_progress(void) {
  MPI_Request request;
  int token = rank;
  MPI_Ibarrier(WORLD, &request);
  if (rank == 0 && size > 1) MPI_Recv(&token, 1, MPI_INT, size - 1, 0, WORLD, MPI_STATUS_IGNORE);
  for (int done = false; !done;) MPI_Test(&request, &done, MPI_STATUS_IGNORE);
  if (rank == size - 1 && size > 1) MPI_Send(&token, 1, MPI_INT, 0, 0, WORLD);
  CHECK(rank != 0 || token == size - 1);
}

void check_nonblocking(void) {
  MPI_Comm comms[2];
  MPI_Request requests[CALLS];
  struct call calls[CALLS];
  int ones[size], offsets[size];
  for (int r = 0; r < size; r++) ones[r] = 1, offsets[r] = r * (int)sizeof(int);
  for (int i = 0; i < 2; i++) MPI_Comm_idup(WORLD, &comms[i], &requests[i]);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  for (int i = 0; i < CALLS; i++) {
    calls[i] = (struct call){.kind = i < KINDS ? i : shared_random(KINDS), .root = shared_random(size)};
    start(&calls[i], i, ones, offsets, comms[shared_random(2)], &requests[i]);
    if (i == CALLS / 2) MPI_Barrier(comms[0]);
  }
  for (int turn = 0; turn < CALLS; turn++) {
    const int i = (turn * 7 + rank * 11) % CALLS;
    MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
    verify(calls[i], i);
  }
  for (int i = 0; i < 2; i++) MPI_Comm_free(&comms[i]);
  check_progress();
}
