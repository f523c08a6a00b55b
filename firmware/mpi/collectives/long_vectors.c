// Reductions in which each rank combines a part of the vector, so that none moves or adds much more than all of it
// once.
#include <stdlib.h>

#include "reducing.h"

// The same items of a buffer that starts at `base` as `part` is of `whole`.
static struct span alike(struct span part, const char* whole, char* base) {
  return span_of(base + (part.base - whole), part.count, part.type);
}

// Where a player's parts start. With a part for each rank, a pair's player has two.
static int first_part(const struct layout* layout, const struct players* players, int player) {
  return layout->divisor != 0 ? player : player + weir_min(player, players->pairs);
}

static struct span parts_of_players(const struct layout* layout, const struct players* players, int first, int count) {
  return wmpi_parts(layout, first_part(layout, players, first), first_part(layout, players, first + count));
}

// Recursive halving: in each round, a player gives away half of what it has left. Its own parts end up in `sums`.
static int halve(const struct layout* input, char* sums, MPI_Op op, const struct players* players, MPI_Comm comm) {
  const struct span whole = parts_of_players(input, players, 0, players->count);
  if (players->ours < 0) return wmpi_send(MODE_STANDARD, whole, member(comm, players->partner));
  const struct scratch spare = wmpi_scratch_like(whole);
  char* partial = whole.base;
  int error = MPI_SUCCESS;
  // A first round of the full width takes in the partner's values.
  for (int step = players->partner >= 0 ? players->count : players->count / 2; step != 0; step /= 2) {
    const struct span kept = parts_of_players(input, players, players->ours & -step, step);
    const struct span theirs = alike(kept, whole.base, partial == sums ? spare.span.base : sums);
    if (step == players->count) {
      error = receive_from(comm, players->partner, theirs);
    } else {
      const int other = rank_of_player(players, players->ours ^ step);
      const struct span given = parts_of_players(input, players, (players->ours ^ step) & -step, step);
      error = exchange(comm, other, alike(given, whole.base, partial), other, theirs) ?: error;
    }
    wmpi_combine(op, partial == sums ? theirs.base : kept.base, alike(kept, whole.base, sums));
    partial = sums;
  }
  free(spare.memory);
  return error;
}

// Rabenseifner's: the rounds of halving are then retraced, towards the root or by all.
int wmpi_reduce_halving(struct span input, struct span result, MPI_Op op, int root, MPI_Comm comm) {
  const struct players players = players_of(comm, root);
  const bool is_for_all = root == EVERY_RANK, has_result = is_for_all || root == comm->group->rank;
  const struct scratch sums = has_result ? (struct scratch){result, NULL} : wmpi_scratch_like(input);
  int error = halve(&(struct layout){.each = input, .divisor = players.count}, sums.span.base, op, &players, comm);
  const struct layout all = {.each = sums.span, .divisor = players.count};
  const int root_player = root < 2 * players.pairs ? root / 2 : root - players.pairs;
  for (int step = 1; step < players.count && players.ours >= 0; step *= 2) {
    const int other = rank_of_player(&players, players.ours ^ step);
    const struct span ours = parts_of_players(&all, &players, players.ours & -step, step);
    const struct span theirs = parts_of_players(&all, &players, (players.ours ^ step) & -step, step);
    if (!is_for_all && (players.ours ^ root_player) & step) {
      error = wmpi_send(MODE_STANDARD, ours, member(comm, other)) ?: error;
      break;
    }
    error = (is_for_all ? exchange(comm, other, ours, other, theirs) : receive_from(comm, other, theirs)) ?: error;
  }
  if (is_for_all && players.partner >= 0) {
    const struct envelope partner = member(comm, players.partner);
    error = (players.ours < 0 ? wmpi_receive(result, partner, MPI_STATUS_IGNORE)
                              : wmpi_send(MODE_STANDARD, result, partner))
                ?: error;
  }
  free(sums.memory);
  return error;
}

int wmpi_reduce_scatter_halving(const struct layout* input, struct span result, MPI_Op op, MPI_Comm comm) {
  const struct players players = players_of(comm, EVERY_RANK);
  const struct scratch sums = wmpi_scratch_like(wmpi_parts(input, 0, comm->group->size));
  struct layout reduced = *input;
  reduced.each.base = sums.span.base;
  int error = halve(input, sums.span.base, op, &players, comm);
  if (players.ours < 0) {
    error = receive_from(comm, players.partner, result) ?: error;
  } else {
    if (players.partner >= 0)
      error = wmpi_send(MODE_STANDARD, wmpi_part(&reduced, players.partner), member(comm, players.partner)) ?: error;
    wmpi_copy(wmpi_part(&reduced, comm->group->rank), result);
  }
  free(sums.memory);
  return error;
}

// Each part's sum starts at the rank after its owner, and goes round. It travels in two halves, so that one can be
// combined while the other moves.
int wmpi_reduce_scatter_ring(const struct layout* input, struct span result, MPI_Op op, MPI_Comm comm) {
  enum { LANES = 2, BUFFERS = 3 * LANES };
  const int size = comm->group->size, rank = comm->group->rank;
  const struct envelope left = member(comm, (rank + size - 1) % size), right = member(comm, (rank + 1) % size);
  MPI_Aint longest = 0;
  for (int part = 0; part < size; part++) longest = -weir_min(-longest, -wmpi_part(input, part).count);
  struct scratch buffers[BUFFERS];
  for (int i = 0; i < BUFFERS; i++)
    buffers[i] = wmpi_scratch_like(span_of(NULL, (longest + LANES - 1) / LANES, result.type));
  struct batch receives = {0}, sends = {0};
  // A turn posts a lane's receive for the next step, which first waits for that of this step. Its buffer was last sent
  // from two steps ago.
  for (int turn = 0; turn < size * LANES; turn++) {
    const int step = turn / LANES, lane = turn % LANES;
    const struct layout ours = {.each = wmpi_part(input, (rank + 2 * size - step - 1) % size), .divisor = LANES};
    const struct layout next = {.each = wmpi_part(input, (rank + 2 * size - step - 2) % size), .divisor = LANES};
    const bool is_last = step == size - 1;
    const struct span coming =
        span_of(buffers[(turn + LANES) % BUFFERS].span.base, wmpi_part(&next, lane).count, result.type);
    wmpi_add_to_batch(&receives, LANES, MODE_RECEIVE, coming,
                      is_last ? (struct envelope){.comm = comm, MPI_PROC_NULL} : left);
    struct span sum = wmpi_part(&ours, lane);
    if (step != 0) {
      const char* own = sum.base;
      sum.base = buffers[turn % BUFFERS].span.base;
      wmpi_combine(op, own, sum);
    }
    wmpi_add_to_batch(&sends, LANES, MODE_STANDARD, sum,
                      is_last ? (struct envelope){.comm = comm, MPI_PROC_NULL} : right);
  }
  int error = wmpi_finish_batch(&receives);
  error = wmpi_finish_batch(&sends) ?: error;
  for (int lane = 0; lane < LANES; lane++) {
    const struct span part = wmpi_part(&(struct layout){.each = result, .divisor = LANES}, lane);
    wmpi_copy(span_of(buffers[((size - 1) * LANES + lane) % BUFFERS].span.base, part.count, part.type), part);
  }
  for (int i = 0; i < BUFFERS; i++) free(buffers[i].memory);
  return error;
}
