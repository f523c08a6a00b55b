// Making and freeing communicators. A new one takes the first context that none of its members uses.
#include <stdlib.h>
#include <string.h>

#include "collectives.h"

struct context_set {
  uint64_t words[CONTEXTS / 64];
};

static struct context_set in_use = {{3}};  // the world's and MPI_COMM_SELF's

// How two groups talk: through one leader on each side.
struct bridge {
  MPI_Comm local;
  int leader;
  MPI_Comm across;  // these three matter only at the leader
  int remote_leader;
  int tag;
};

// Gives all of the local group what the other side's leader offers.
static int swap(const struct bridge* bridge, struct span ours, struct span theirs) {
  int error = MPI_SUCCESS;
  if (bridge->local->group->rank == bridge->leader) {
    const struct envelope other = {bridge->across, bridge->remote_leader, bridge->tag, CHANNEL_BRIDGE};
    error = wmpi_send_receive(ours, other, theirs, other, MPI_STATUS_IGNORE);
  }
  return error ?: wmpi_broadcast(theirs, bridge->leader, bridge->local);
}

static struct bridge bridge_of(MPI_Comm comm) { return (struct bridge){comm, 0, comm, 0, 0}; }

static int agree_on_context(const struct bridge* bridge, bool has_two_sides, int* context) {
  struct context_set ours = in_use, theirs = {{0}};
  int error = wmpi_allreduce(span_of(ours.words, CONTEXTS / 64, MPI_UINT64_T), MPI_BOR, bridge->local);
  if (has_two_sides) error = error ?: swap(bridge, raw_span(&ours, sizeof ours), raw_span(&theirs, sizeof theirs));
  for (int word = 0; word < CONTEXTS / 64; word++) {
    const uint64_t unused = ~(ours.words[word] | theirs.words[word]);
    if (unused == 0) continue;
    *context = word * 64 + __builtin_ctzll(unused);
    return error;
  }
  return error ?: ERR_NO_CONTEXT;
}

static int context_for(MPI_Comm comm, int* context) {
  const struct bridge bridge = bridge_of(comm);
  return agree_on_context(&bridge, comm->is_inter, context);
}

// Takes over one reference to each group. `remote` is null for an intra-communicator.
static MPI_Comm make_comm(MPI_Comm parent, int context, MPI_Group group, MPI_Group remote) {
  in_use.words[context / 64] |= 1ULL << context % 64;
  MPI_Comm comm = wmpi_allocate(sizeof(struct wmpi_comm));
  *comm = (struct wmpi_comm){.references = 1,
                             .context = context,
                             .group = group,
                             .peers = remote ?: RETAIN(group),
                             .is_inter = remote != MPI_GROUP_NULL,
                             .errhandler = RETAIN(parent->errhandler)};
  return comm;
}

void wmpi_release_comm(MPI_Comm comm) {
  if (!IS_LAST_RELEASE(comm)) return;
  if (comm->offload != NULL) wmpi_offload_release(comm);
  in_use.words[comm->context / 64] &= ~(1ULL << comm->context % 64);
  wmpi_release_group(comm->group);
  wmpi_release_group(comm->peers);
  wmpi_release_errhandler(comm->errhandler);
  free(comm->topology);
  free(comm);
}

int MPI_Comm_free(MPI_Comm* comm) {
  TRY(*comm, wmpi_check_comm(*comm));
  REQUIRE(*comm, (*comm)->references != 0, MPI_ERR_COMM);
  TRY(*comm, wmpi_delete_attributes(*comm));
  wmpi_release_comm(*comm);
  *comm = MPI_COMM_NULL;
  return MPI_SUCCESS;
}

int MPI_Comm_dup(MPI_Comm comm, MPI_Comm* result) {
  int context = 0;
  TRY(comm, wmpi_check_comm(comm) ?: context_for(comm, &context));
  *result = make_comm(comm, context, RETAIN(comm->group), comm->is_inter ? RETAIN(comm->peers) : MPI_GROUP_NULL);
  if (comm->topology != NULL) {
    const size_t bytes = sizeof *comm->topology + comm->topology->length * sizeof(int);
    (*result)->topology = memcpy(wmpi_allocate(bytes), comm->topology, bytes);
  }
  const int error = wmpi_copy_attributes(comm, *result);
  if (error != MPI_SUCCESS) PMPI_Comm_free(result);
  TRY(comm, error);
  return MPI_SUCCESS;
}

struct choice {
  int colour, key, rank;
};

static int by_key(const void* first, const void* second) {
  const struct choice *a = first, *b = second;
  return a->key != b->key ? (a->key < b->key ? -1 : 1) : a->rank - b->rank;
}

// Reorders the choices, of which there is one for each of the group.
static MPI_Group group_of_colour(MPI_Group group, struct choice* choices, int colour) {
  int size = 0;
  for (int rank = 0; rank < group->size; rank++) {
    if (choices[rank].colour == colour) choices[size++] = choices[rank];
  }
  qsort(choices, size, sizeof *choices, by_key);
  int* members = wmpi_allocate(size * sizeof(int));
  for (int rank = 0; rank < size; rank++) members[rank] = wmpi_member(group, choices[rank].rank);
  return wmpi_make_group(size, members);
}

int wmpi_split(MPI_Comm comm, int colour, int key, MPI_Comm* result) {
  const size_t bytes = comm->group->size * sizeof(struct choice);
  const size_t remote_bytes = comm->is_inter ? comm->peers->size * sizeof(struct choice) : 0;
  struct choice *ours = wmpi_allocate(bytes + remote_bytes), *theirs = ours + comm->group->size;
  ours[comm->group->rank] = (struct choice){colour, key, comm->group->rank};
  const struct bridge bridge = bridge_of(comm);
  int context = 0, error = wmpi_allgather((struct layout){.each = raw_span(ours, sizeof *ours)}, comm);
  if (comm->is_inter) error = error ?: swap(&bridge, raw_span(ours, bytes), raw_span(theirs, remote_bytes));
  error = error ?: context_for(comm, &context);
  *result = MPI_COMM_NULL;
  if (error == MPI_SUCCESS && colour != MPI_UNDEFINED) {
    MPI_Group remote = comm->is_inter ? group_of_colour(comm->peers, theirs, colour) : MPI_GROUP_NULL;
    if (remote != MPI_GROUP_EMPTY)
      *result = make_comm(comm, context, group_of_colour(comm->group, ours, colour), remote);
  }
  free(ours);
  return error;
}

int MPI_Comm_split(MPI_Comm comm, int colour, int key, MPI_Comm* result) {
  TRY(comm, wmpi_check_comm(comm));
  REQUIRE(comm, colour >= 0 || colour == MPI_UNDEFINED, MPI_ERR_ARG);
  TRY(comm, wmpi_split(comm, colour, key, result));
  return MPI_SUCCESS;
}

int MPI_Comm_create(MPI_Comm comm, MPI_Group group, MPI_Comm* result) {
  TRY(comm, wmpi_check_comm(comm));
  REQUIRE(comm, group != MPI_GROUP_NULL, MPI_ERR_GROUP);
  for (int rank = 0; rank < group->size; rank++)
    REQUIRE(comm, wmpi_rank_in(comm->group, wmpi_member(group, rank)) != MPI_UNDEFINED, MPI_ERR_GROUP);
  if (comm->is_inter)
    return PMPI_Comm_split(comm, group->rank == MPI_UNDEFINED ? MPI_UNDEFINED : 0, group->rank, result);
  int context = 0;
  TRY(comm, context_for(comm, &context));
  *result = group->rank == MPI_UNDEFINED ? MPI_COMM_NULL : make_comm(comm, context, RETAIN(group), MPI_GROUP_NULL);
  return MPI_SUCCESS;
}

static int* list_members(MPI_Group first, MPI_Group second) {
  int* members = wmpi_allocate((first->size + second->size) * sizeof(int));
  for (int rank = 0; rank < first->size; rank++) members[rank] = wmpi_member(first, rank);
  for (int rank = 0; rank < second->size; rank++) members[first->size + rank] = wmpi_member(second, rank);
  return members;
}

int MPI_Intercomm_create(MPI_Comm comm, int leader, MPI_Comm across, int remote_leader, int tag, MPI_Comm* result) {
  TRY(comm, wmpi_check_intracomm(comm));
  REQUIRE(comm, leader >= 0 && leader < comm->group->size, MPI_ERR_RANK);
  if (comm->group->rank == leader) {
    TRY(comm, wmpi_check_comm(across));
    REQUIRE(comm, remote_leader >= 0 && remote_leader < across->peers->size, MPI_ERR_RANK);
    REQUIRE(comm, tag >= 0, MPI_ERR_TAG);
  }
  const struct bridge bridge = {comm, leader, across, remote_leader, tag};
  int context = 0, size = 0;
  TRY(comm, agree_on_context(&bridge, true, &context)
                ?: swap(&bridge, span_of(&comm->group->size, 1, MPI_INT), span_of(&size, 1, MPI_INT)));
  int *ours = list_members(comm->group, MPI_GROUP_EMPTY), *theirs = wmpi_allocate(size * sizeof(int));
  int error = swap(&bridge, span_of(ours, comm->group->size, MPI_INT), span_of(theirs, size, MPI_INT));
  free(ours);
  MPI_Group remote = wmpi_make_group(size, theirs);
  if (error == MPI_SUCCESS && remote->rank != MPI_UNDEFINED) error = MPI_ERR_RANK;  // the groups overlap
  if (error != MPI_SUCCESS) wmpi_release_group(remote);
  TRY(comm, error);
  *result = make_comm(comm, context, RETAIN(comm->group), remote);
  return MPI_SUCCESS;
}

int MPI_Intercomm_merge(MPI_Comm comm, int high, MPI_Comm* result) {
  TRY(comm, wmpi_check_comm(comm));
  REQUIRE(comm, comm->is_inter, MPI_ERR_COMM);
  const struct bridge bridge = bridge_of(comm);
  int context = 0, other_high = 0;
  TRY(comm, context_for(comm, &context) ?: swap(&bridge, span_of(&high, 1, MPI_INT), span_of(&other_high, 1, MPI_INT)));
  const bool goes_first = !high != !other_high ? !high : wmpi_member(comm->group, 0) < wmpi_member(comm->peers, 0);
  int* members = goes_first ? list_members(comm->group, comm->peers) : list_members(comm->peers, comm->group);
  *result = make_comm(comm, context, wmpi_make_group(comm->group->size + comm->peers->size, members), MPI_GROUP_NULL);
  return MPI_SUCCESS;
}

PROFILED(MPI_Comm_free, MPI_Comm_dup, MPI_Comm_split, MPI_Comm_create, MPI_Intercomm_create, MPI_Intercomm_merge);
