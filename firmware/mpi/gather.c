// The collectives that move a part for each rank: gather, scatter, allgather and all-to-all.
#include <stdlib.h>

#include "collectives.h"

// Parts that a root has under way at once.
#define WINDOW 32

static struct layout equal_parts(const void* base, int count, MPI_Datatype type) {
  return (struct layout){span_of(base, count, type), NULL, NULL};
}

static struct layout listed_parts(const void* base, const int counts[], const int displacements[], MPI_Datatype type) {
  // Without the lists, a count that fails the check.
  return (struct layout){span_of(base, counts && displacements ? 0 : -1, type), counts, displacements};
}

static int check_layout(struct layout layout, MPI_Comm comm) {
  int error = wmpi_check_span(layout.each);
  for (int rank = 0; layout.counts != NULL && rank < comm->group->size; rank++)
    error = error ?: wmpi_check_span(span_of(layout.each.base, layout.counts[rank], layout.each.type));
  return error;
}

static int check_rooted(struct layout all, struct span ours, int root, MPI_Comm comm) {
  const int error = check_root(comm, root);
  if (error != MPI_SUCCESS || comm->group->rank != root) return error ?: wmpi_check_span(ours);
  return check_layout(all, comm) ?: ours.base == MPI_IN_PLACE ? MPI_SUCCESS : wmpi_check_span(ours);
}

static int put_ours(struct span ours, struct layout all, MPI_Comm comm) {
  return ours.base == MPI_IN_PLACE ? MPI_SUCCESS : wmpi_copy(ours, part_of(all, comm->group->rank));
}

// The root sends or receives each other rank's part. It invites those that it receives, or they would flood it.
static int serve_all(enum mode mode, struct layout all, MPI_Comm comm) {
  MPI_Request window[WINDOW] = {NULL};
  int error = MPI_SUCCESS;
  for (int rank = 0; rank < comm->group->size + WINDOW; rank++) {
    MPI_Request* slot = &window[rank % WINDOW];
    if (*slot != NULL) error = wmpi_finish(*slot, MPI_STATUS_IGNORE) ?: error;
    *slot = NULL;
    if (rank >= comm->group->size || rank == comm->group->rank) continue;
    *slot = wmpi_make_request(mode, part_of(all, rank), member(comm, rank));
    wmpi_start(*slot);
    if (mode == MODE_RECEIVE) wmpi_send(MODE_STANDARD, raw_span(NULL, 0), member(comm, rank));
  }
  return error;
}

static int gatherv(struct span ours, struct layout all, int root, MPI_Comm comm) {
  if (comm->group->rank == root) return serve_all(MODE_RECEIVE, all, comm) ?: put_ours(ours, all, comm);
  return receive_from(comm, root, raw_span(NULL, 0)) ?: wmpi_send(MODE_STANDARD, ours, member(comm, root));
}

int wmpi_scatterv(struct layout all, struct span ours, int root, MPI_Comm comm) {
  if (comm->group->rank != root) return receive_from(comm, root, ours);
  size_t largest = 0;
  for (int rank = 0; rank < comm->group->size; rank++) {
    if (span_bytes(part_of(all, rank)) > largest) largest = span_bytes(part_of(all, rank));
  }
  return serve_all(wmpi_pace(comm, largest), all, comm)
             ?: ours.base == MPI_IN_PLACE ? MPI_SUCCESS
                                          : wmpi_copy(part_of(all, root), ours);
}

// Equal parts go packed through a binomial tree while they are small, and straight once their bytes cost more than
// their messages.
static int through_tree(bool gathers, struct layout all, struct span ours, int root, MPI_Comm comm) {
  const int size = comm->group->size, node = (comm->group->rank - root + size) % size, reach = subtree_span(node, size);
  const size_t bytes = span_bytes(node == 0 ? all.each : ours), most_in_tree = 1 << 10;
  if (bytes > most_in_tree) return gathers ? gatherv(ours, all, root, comm) : wmpi_scatterv(all, ours, root, comm);
  const int nodes = weir_min(reach, size - node), parent = (node - reach + size + root) % size;
  const struct span packed = raw_span(wmpi_allocate(nodes * bytes), nodes * bytes);
  const enum mode mode = wmpi_pace(comm, packed.count);
  int error = MPI_SUCCESS;
  if (gathers) {
    if (node != 0) wmpi_pack(ours, packed.base);
    for (int step = 1; step < nodes; step *= 2)
      error = receive_from(comm, (node + step + root) % size,
                           raw_span(packed.base + step * bytes, weir_min(step, nodes - step) * bytes))
                  ?: error;
    for (int i = 1; node == 0 && i < size; i++)
      wmpi_unpack(packed.base + i * bytes, bytes, part_of(all, (i + root) % size));
    error = (node == 0 ? put_ours(ours, all, comm) : wmpi_send(mode, packed, member(comm, parent))) ?: error;
  } else {
    for (int i = 0; node == 0 && i < size; i++) wmpi_pack(part_of(all, (i + root) % size), packed.base + i * bytes);
    if (node != 0) error = receive_from(comm, parent, packed);
    for (int step = reach / 2; step != 0; step /= 2) {
      if (step < nodes)
        error = wmpi_send(mode, raw_span(packed.base + step * bytes, weir_min(step, nodes - step) * bytes),
                          member(comm, (node + step + root) % size))
                    ?: error;
    }
    if (ours.base != MPI_IN_PLACE) error = wmpi_copy(raw_span(packed.base, bytes), ours) ?: error;
  }
  free(packed.base);
  return error;
}

static size_t bytes_of_parts(struct layout all, int first, int count, int size) {
  if (all.counts == NULL) return count * span_bytes(all.each);
  size_t bytes = 0;
  for (int i = 0; i < count; i++) bytes += span_bytes(part_of(all, (first + i) % size));
  return bytes;
}

// Bruck's: a rank holds the parts from its own on, and doubles their number in each round.
int wmpi_allgather(struct layout all, MPI_Comm comm) {
  const int size = comm->group->size, rank = comm->group->rank;
  char* packed = wmpi_allocate(bytes_of_parts(all, 0, size, size));
  wmpi_pack(part_of(all, rank), packed);
  int error = MPI_SUCCESS;
  for (int step = 1; step < size; step *= 2) {
    const int count = weir_min(step, size - step), from = (rank + step) % size;
    const struct span received =
        raw_span(packed + bytes_of_parts(all, rank, step, size), bytes_of_parts(all, from, count, size));
    error = exchange(comm, (rank - step + size) % size, raw_span(packed, bytes_of_parts(all, rank, count, size)), from,
                     received)
                ?: error;
  }
  const char* next = packed;
  for (int i = 0; i < size; i++) {
    const struct span part = part_of(all, (rank + i) % size);
    wmpi_unpack(next, span_bytes(part), part);
    next += span_bytes(part);
  }
  free(packed);
  return error;
}

static int allgather(struct span ours, struct layout all, MPI_Comm comm) {
  return wmpi_check_intracomm(comm) ?: check_rooted(all, ours, comm->group->rank, comm) ?: put_ours(ours, all, comm) ?: wmpi_allgather(all, comm);
}

// In round k, the ranks whose sum is k swap their parts, so that it works in place too.
static int alltoall(struct layout sent, struct layout received, MPI_Comm comm) {
  const bool in_place = sent.each.base == MPI_IN_PLACE;
  int error = wmpi_check_intracomm(comm) ?: check_layout(received, comm) ?: in_place ? MPI_SUCCESS : check_layout(sent, comm);
  if (error != MPI_SUCCESS) return error;
  const int size = comm->group->size, rank = comm->group->rank;
  for (int round = 0; round < size; round++) {
    const int peer = (round - rank + size) % size;
    const struct span part = part_of(received, peer);
    if (peer == rank) {
      if (!in_place) error = wmpi_copy(part_of(sent, rank), part) ?: error;
    } else if (in_place) {
      void* packed = wmpi_allocate(span_bytes(part));
      wmpi_pack(part, packed);
      error = exchange(comm, peer, raw_span(packed, span_bytes(part)), peer, part) ?: error;
      free(packed);
    } else {
      error = exchange(comm, peer, part_of(sent, peer), peer, part) ?: error;
    }
  }
  return error;
}

int MPI_Gather(const void* send, int send_count, MPI_Datatype send_type, void* receive, int receive_count,
               MPI_Datatype receive_type, int root, MPI_Comm comm) {
  const struct span ours = span_of(send, send_count, send_type);
  const struct layout all = equal_parts(receive, receive_count, receive_type);
  TRY(comm, check_rooted(all, ours, root, comm) ?: through_tree(true, all, ours, root, comm));
  return MPI_SUCCESS;
}

int MPI_Gatherv(const void* send, int send_count, MPI_Datatype send_type, void* receive, const int counts[],
                const int displacements[], MPI_Datatype receive_type, int root, MPI_Comm comm) {
  const struct span ours = span_of(send, send_count, send_type);
  const struct layout all = listed_parts(receive, counts, displacements, receive_type);
  TRY(comm, check_rooted(all, ours, root, comm) ?: gatherv(ours, all, root, comm));
  return MPI_SUCCESS;
}

int MPI_Scatter(const void* send, int send_count, MPI_Datatype send_type, void* receive, int receive_count,
                MPI_Datatype receive_type, int root, MPI_Comm comm) {
  const struct layout all = equal_parts(send, send_count, send_type);
  const struct span ours = span_of(receive, receive_count, receive_type);
  TRY(comm, check_rooted(all, ours, root, comm) ?: through_tree(false, all, ours, root, comm));
  return MPI_SUCCESS;
}

int MPI_Scatterv(const void* send, const int counts[], const int displacements[], MPI_Datatype send_type, void* receive,
                 int receive_count, MPI_Datatype receive_type, int root, MPI_Comm comm) {
  const struct layout all = listed_parts(send, counts, displacements, send_type);
  const struct span ours = span_of(receive, receive_count, receive_type);
  TRY(comm, check_rooted(all, ours, root, comm) ?: wmpi_scatterv(all, ours, root, comm));
  return MPI_SUCCESS;
}

int MPI_Allgather(const void* send, int send_count, MPI_Datatype send_type, void* receive, int receive_count,
                  MPI_Datatype receive_type, MPI_Comm comm) {
  TRY(comm, allgather(span_of(send, send_count, send_type), equal_parts(receive, receive_count, receive_type), comm));
  return MPI_SUCCESS;
}

int MPI_Allgatherv(const void* send, int send_count, MPI_Datatype send_type, void* receive, const int counts[],
                   const int displacements[], MPI_Datatype receive_type, MPI_Comm comm) {
  TRY(comm, allgather(span_of(send, send_count, send_type), listed_parts(receive, counts, displacements, receive_type),
                      comm));
  return MPI_SUCCESS;
}

int MPI_Alltoall(const void* send, int send_count, MPI_Datatype send_type, void* receive, int receive_count,
                 MPI_Datatype receive_type, MPI_Comm comm) {
  TRY(comm,
      alltoall(equal_parts(send, send_count, send_type), equal_parts(receive, receive_count, receive_type), comm));
  return MPI_SUCCESS;
}

int MPI_Alltoallv(const void* send, const int send_counts[], const int send_displacements[], MPI_Datatype send_type,
                  void* receive, const int receive_counts[], const int receive_displacements[],
                  MPI_Datatype receive_type, MPI_Comm comm) {
  TRY(comm, alltoall(listed_parts(send, send_counts, send_displacements, send_type),
                     listed_parts(receive, receive_counts, receive_displacements, receive_type), comm));
  return MPI_SUCCESS;
}

PROFILED(MPI_Gather, MPI_Gatherv, MPI_Scatter, MPI_Scatterv, MPI_Allgather, MPI_Allgatherv, MPI_Alltoall,
         MPI_Alltoallv);
