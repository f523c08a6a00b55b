// One-sided communication, in each kind of epoch and window.
#include "checks.h"

#define CELLS 600

static void check_fences(MPI_Win win, const long* cells) {
  long mine[CELLS / 2], seen[CELLS / 2];
  for (int i = 0; i < CELLS / 2; i++) mine[i] = 1000 * rank + i;
  MPI_Datatype alternate;  // It has too many runs for a put each.
  MPI_Type_vector(CELLS / 2, 1, 2, MPI_LONG, &alternate);
  MPI_Type_commit(&alternate);
  MPI_Win_fence(MPI_MODE_NOPRECEDE, win);
  MPI_Put(mine, CELLS / 2, MPI_LONG, right, 0, 1, alternate, win);
  for (int r = 0; r < size; r++) MPI_Accumulate(mine, CELLS / 2, MPI_LONG, r, 1, 1, alternate, MPI_SUM, win);
  MPI_Win_fence(0, win);
  for (long i = 0; i < CELLS / 2; i++)
    CHECK(cells[2 * i] == 1000L * left + i && cells[2 * i + 1] == 500L * size * (size - 1) + size * i);
  MPI_Get(seen, CELLS / 2, MPI_LONG, right, 0, 1, alternate, win);
  MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
  CHECK(memcmp(seen, mine, sizeof mine) == 0);
  MPI_Type_free(&alternate);
}

static void check_post_and_start(MPI_Win win, const long* cells) {
  MPI_Group everyone, origin, target;
  MPI_Win_get_group(win, &everyone);
  MPI_Group_incl(everyone, 1, &left, &origin);
  MPI_Group_incl(everyone, 1, &right, &target);
  const long values[3] = {0, 0, rank + 70};
  MPI_Win_post(origin, 0, win);
  MPI_Win_start(target, 0, win);
  MPI_Put(values, 3, MPI_LONG, right, 0, 3, MPI_LONG, win);
  MPI_Win_complete(win);
  MPI_Win_wait(win);
  CHECK(cells[0] == 0 && cells[2] == left + 70);
  MPI_Group_free(&origin);
  MPI_Group_free(&target);
  MPI_Group_free(&everyone);
  MPI_Barrier(WORLD);
}

// Rank 0's first cell is counted up under its lock, and its second atomically. Both start at zero.
static void check_locks_and_atomics(MPI_Win win) {
  long count = 0, ticket = -1, before = -1, totals[2];
  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win);
  MPI_Get(&count, 1, MPI_LONG, 0, 0, 1, MPI_LONG, win);
  MPI_Win_flush(0, win);
  count++;
  MPI_Put(&count, 1, MPI_LONG, 0, 0, 1, MPI_LONG, win);
  MPI_Win_unlock(0, win);
  MPI_Barrier(WORLD);

  const long one = 1, expected = size + 69, replacement = -1;
  MPI_Win_lock_all(0, win);
  MPI_Fetch_and_op(&one, &ticket, MPI_LONG, 0, 1, MPI_SUM, win);
  MPI_Compare_and_swap(&replacement, &expected, &before, MPI_LONG, 0, 2, win);
  MPI_Win_flush_all(win);
  long sums[2] = {1L << ticket, before == expected};
  MPI_Allreduce(MPI_IN_PLACE, sums, 2, MPI_LONG, MPI_SUM, WORLD);
  CHECK(sums[0] == (1L << size) - 1 && sums[1] == 1);
  MPI_Request request;
  MPI_Rget_accumulate(NULL, 0, MPI_LONG, totals, 2, MPI_LONG, 0, 0, 2, MPI_LONG, MPI_NO_OP, win, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  CHECK(totals[0] == size && totals[1] == size);
  MPI_Win_unlock_all(win);
}

// They fill several messages, and must take effect in order.
static void check_stream_of_accumulations(MPI_Win win, const long* cells) {
  long values[CELLS];
  MPI_Win_fence(MPI_MODE_NOPRECEDE, win);
  for (int i = 0; i < CELLS; i++) {
    values[i] = i + rank;
    MPI_Accumulate(&values[i], 1, MPI_LONG, right, i / 3, 1, MPI_LONG, MPI_REPLACE, win);
  }
  MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
  for (int i = 0; i < CELLS / 3; i++) CHECK(cells[i] == 3 * i + 2 + left);
}

static void check_dynamic(void) {
  MPI_Win win;
  MPI_Aint own, theirs;
  unsigned char *target = make_bytes(LONG_BYTES, -1), *given = make_bytes(LONG_BYTES, rank);
  MPI_Win_create_dynamic(MPI_INFO_NULL, WORLD, &win);
  MPI_Win_attach(win, target, LONG_BYTES);
  MPI_Get_address(target, &own);
  MPI_Sendrecv(&own, 1, MPI_AINT, left, 0, &theirs, 1, MPI_AINT, right, 0, WORLD, MPI_STATUS_IGNORE);
  MPI_Win_lock(MPI_LOCK_SHARED, right, 0, win);
  MPI_Put(given, LONG_BYTES, MPI_BYTE, right, theirs, LONG_BYTES, MPI_BYTE, win);
  MPI_Win_unlock(right, win);
  MPI_Barrier(WORLD);
  MPI_Win_detach(win, target);
  MPI_Win_free(&win);
  CHECK(holds_bytes(target, LONG_BYTES, left) && holds_bytes(given, LONG_BYTES, rank));
}

static void check_shared(void) {
  MPI_Comm node;
  MPI_Win win;
  MPI_Aint bytes = 0;
  int *own, *found, place, unit;
  MPI_Comm_split_type(WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_rank(node, &place);
  MPI_Win_allocate_shared(3 * sizeof(int), sizeof(int), MPI_INFO_NULL, node, &own, &win);
  MPI_Win_shared_query(win, place, &bytes, &unit, &found);
  CHECK(found == own && bytes == 3 * sizeof(int) && unit == sizeof(int));
  MPI_Win_free(&win);
  MPI_Comm_free(&node);
}

void check_windows(void) {
  MPI_Win win;
  long* cells = calloc(CELLS, sizeof(long));
  MPI_Win_create(cells, CELLS * sizeof(long), sizeof(long), MPI_INFO_NULL, WORLD, &win);
  check_fences(win, cells);
  check_post_and_start(win, cells);
  check_locks_and_atomics(win);
  MPI_Barrier(WORLD);
  check_stream_of_accumulations(win, cells);
  MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
  CHECK(class_of(MPI_Put(cells, 1, MPI_LONG, size, 0, 1, MPI_LONG, win)) == MPI_ERR_RANK);
  CHECK(class_of(MPI_Put(cells, 1, MPI_LONG, 0, 0, 1, MPI_LONG, win)) == MPI_ERR_RMA_SYNC);
  MPI_Win_free(&win);
  free(cells);
  check_dynamic();
  check_shared();
}
