// Collectives between the first third of the ranks and the rest.
#include "checks.h"

static MPI_Comm inter;
static int own, remote_size, first_remote;  // the last is a rank in the world

static int sum_of_remote(void) { return remote_size * (2 * first_remote + remote_size - 1) / 2; }

static void check_rooted(bool has_root) {
  int own_size = 0, value = rank, all[size];
  MPI_Comm_size(inter, &own_size);
  const int root = !has_root ? remote_size - 1 : own == own_size - 1 ? MPI_ROOT : MPI_PROC_NULL;
  MPI_Bcast(&value, 1, MPI_INT, root, inter);
  CHECK(value == (has_root ? rank : first_remote + root));
  MPI_Reduce(&rank, &value, 1, MPI_INT, MPI_SUM, root, inter);
  CHECK(root != MPI_ROOT || value == sum_of_remote());
  MPI_Gather(&rank, 1, MPI_INT, all, 1, MPI_INT, root, inter);
  for (int r = 0; root == MPI_ROOT && r < remote_size; r++) CHECK(all[r]++ == first_remote + r);
  MPI_Scatter(all, 1, MPI_INT, &value, 1, MPI_INT, root, inter);
  CHECK(has_root || value == rank + 1);
}

static void check_unrooted(void) {
  int sum = 0, in[size], out[size];
  MPI_Request request;
  MPI_Iallreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, inter, &request);
  MPI_Barrier(inter);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  CHECK(sum == sum_of_remote());
  MPI_Allgather(&rank, 1, MPI_INT, out, 1, MPI_INT, inter);
  for (int r = 0; r < remote_size; r++) in[r] = 100 * rank + out[r];
  MPI_Alltoall(in, 1, MPI_INT, out, 1, MPI_INT, inter);
  for (int r = 0; r < remote_size; r++) CHECK(out[r] == 100 * (first_remote + r) + rank);

  // The vector has an item for each pair of ranks, so that both groups can share it out evenly.
  const int length = remote_size * (size - remote_size);
  int vector[length];
  for (int i = 0; i < length; i++) vector[i] = rank + i;
  MPI_Reduce_scatter_block(vector, out, remote_size, MPI_INT, MPI_SUM, inter);
  for (int i = 0; i < remote_size; i++) CHECK(out[i] == sum_of_remote() + remote_size * (own * remote_size + i));
}

void check_intercommunicators(void) {
  if (size == 1) return;
  const int border = (size + 2) / 3;
  const bool is_low = rank < border;
  MPI_Group everyone, side;
  MPI_Comm local;
  MPI_Comm_group(WORLD, &everyone);
  MPI_Group_range_incl(everyone, 1, (int[][3]){{is_low ? 0 : border, (is_low ? border : size) - 1, 1}}, &side);
  MPI_Comm_create_group(WORLD, side, 5, &local);
  first_remote = is_low ? border : 0;
  MPI_Intercomm_create(local, 0, WORLD, first_remote, 6, &inter);
  MPI_Comm_rank(inter, &own);
  MPI_Comm_remote_size(inter, &remote_size);
  check_rooted(is_low);
  check_rooted(!is_low);
  check_unrooted();
  MPI_Comm_free(&inter);
  MPI_Comm_free(&local);
  MPI_Group_free(&side);
  MPI_Group_free(&everyone);
}
