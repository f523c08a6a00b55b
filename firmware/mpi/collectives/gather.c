// Gather and scatter.
#include <stdlib.h>

#include "../collectives.h"

// Equal parts go packed through a binomial tree up to this size, and straight once their bytes cost more than their
// messages.
#define MOST_IN_TREE (1 << 10)

// Keeps only the buffers that matter to this rank.
static int use_rooted(const struct layout* all, struct span ours, int root, MPI_Comm comm) {
  TRY(check_root(comm, root));
  if (!has_root_role(comm, root)) return root == MPI_PROC_NULL ? MPI_SUCCESS : use_span(ours);
  TRY(wmpi_use_layout(all, comm->peers->size));
  return comm->is_inter || ours.base == MPI_IN_PLACE ? MPI_SUCCESS : use_span(ours);
}

// The root sends or receives each other rank's part. It invites those that it receives, or they would flood it.
static int serve_all(enum mode mode, const struct layout* all, MPI_Group group, MPI_Comm comm) {
  struct batch batch = {0};
  for (int rank = 0; rank < group->size; rank++) {
    if (rank == group->rank) continue;
    wmpi_add_to_batch(&batch, BATCH, mode, wmpi_part(all, rank), in_group(comm, group, rank));
    if (mode == MODE_RECEIVE) wmpi_send(MODE_STANDARD, raw_span(NULL, 0), in_group(comm, group, rank));
  }
  return wmpi_finish_batch(&batch);
}

// The root's own part needs no message. It has none in an inter-communicator.
static int copy_own(bool gathers, const struct layout* all, struct span ours, int root) {
  if (root == MPI_ROOT || ours.base == MPI_IN_PLACE) return MPI_SUCCESS;
  return gathers ? wmpi_copy(ours, wmpi_part(all, root)) : wmpi_copy(wmpi_part(all, root), ours);
}

// `group` is that of the ranks at the other end. The root is of that too, unless it is MPI_ROOT.
static int move_directly(bool gathers, const struct layout* all, struct span ours, int root, MPI_Group group,
                         MPI_Comm comm) {
  if (root == MPI_PROC_NULL) return MPI_SUCCESS;
  if (root != MPI_ROOT && root != group->rank) {
    const struct envelope other = in_group(comm, group, root);
    TRY(wmpi_receive(gathers ? raw_span(NULL, 0) : ours, other, MPI_STATUS_IGNORE));
    return gathers ? wmpi_send(MODE_STANDARD, ours, other) : MPI_SUCCESS;
  }
  size_t largest = 0;
  for (int rank = 0; !gathers && rank < group->size; rank++) {
    if (span_bytes(wmpi_part(all, rank)) > largest) largest = span_bytes(wmpi_part(all, rank));
  }
  return serve_all(gathers ? MODE_RECEIVE : wmpi_pace(comm, largest), all, group, comm)
             ?: copy_own(gathers, all, ours, root);
}

int wmpi_gather_directly(struct span ours, const struct layout* all, int root, MPI_Comm comm) {
  return move_directly(true, all, ours, root, comm->group, comm);
}

int wmpi_scatter_directly(const struct layout* all, struct span ours, int root, MPI_Comm comm) {
  return move_directly(false, all, ours, root, comm->group, comm);
}

static int through_tree(bool gathers, const struct layout* all, struct span ours, size_t bytes, int root,
                        MPI_Comm comm) {
  const int size = comm->group->size, node = (comm->group->rank - root + size) % size, reach = subtree_span(node, size);
  const int nodes = weir_min(reach, size - node), parent = (node - reach + size + root) % size;
  const struct span packed = raw_span(wmpi_allocate_unset(nodes * bytes), nodes * bytes);
  const struct layout parts = {.each = raw_span(packed.base, bytes)};
  const enum mode mode = wmpi_pace(comm, packed.count);
  int error = MPI_SUCCESS;
  if (gathers) {
    if (node != 0) wmpi_pack(ours, packed.base);
    for (int step = 1; step < nodes; step *= 2)
      error =
          receive_from(comm, (node + step + root) % size, wmpi_parts(&parts, step, weir_min(2 * step, nodes))) ?: error;
    for (int i = 1; node == 0 && i < size; i++)
      wmpi_unpack(packed.base + i * bytes, bytes, wmpi_part(all, (i + root) % size));
    if (node != 0) error = wmpi_send(mode, packed, member(comm, parent)) ?: error;
  } else {
    for (int i = 1; node == 0 && i < size; i++) wmpi_pack(wmpi_part(all, (i + root) % size), packed.base + i * bytes);
    if (node != 0) error = receive_from(comm, parent, packed);
    for (int step = reach / 2; step != 0; step /= 2) {
      if (step >= nodes) continue;
      error = wmpi_send(mode, wmpi_parts(&parts, step, weir_min(2 * step, nodes)),
                        member(comm, (node + step + root) % size))
                  ?: error;
    }
    if (node != 0) wmpi_unpack(packed.base, bytes, ours);
  }
  free(packed.base);
  return node == 0 ? copy_own(gathers, all, ours, root) ?: error : error;
}

static int move(bool gathers, struct layout all, struct span ours, bool is_equal, int root, MPI_Comm comm) {
  TRY(use_rooted(&all, ours, root, comm));
  if (is_equal && !comm->is_inter) {
    const size_t bytes = span_bytes(comm->group->rank == root ? all.each : ours);
    if (bytes <= MOST_IN_TREE) return through_tree(gathers, &all, ours, bytes, root, comm);
  }
  return move_directly(gathers, &all, ours, root, comm->peers, comm);
}

int wmpi_Gather(const void* send, int send_count, MPI_Datatype send_type, void* receive, int receive_count,
                MPI_Datatype receive_type, int root, MPI_Comm comm) {
  return move(true, equal_parts(receive, receive_count, receive_type), span_of(send, send_count, send_type), true, root,
              comm);
}

int wmpi_Gatherv(const void* send, int send_count, MPI_Datatype send_type, void* receive, const int counts[],
                 const int displacements[], MPI_Datatype receive_type, int root, MPI_Comm comm) {
  return move(true, listed_parts(receive, counts, displacements, receive_type), span_of(send, send_count, send_type),
              false, root, comm);
}

int wmpi_Scatter(const void* send, int send_count, MPI_Datatype send_type, void* receive, int receive_count,
                 MPI_Datatype receive_type, int root, MPI_Comm comm) {
  return move(false, equal_parts(send, send_count, send_type), span_of(receive, receive_count, receive_type), true,
              root, comm);
}

int wmpi_Scatterv(const void* send, const int counts[], const int displacements[], MPI_Datatype send_type,
                  void* receive, int receive_count, MPI_Datatype receive_type, int root, MPI_Comm comm) {
  return move(false, listed_parts(send, counts, displacements, send_type),
              span_of(receive, receive_count, receive_type), false, root, comm);
}
