// Making and freeing communicators.
#include <stdlib.h>

#include "contexts.h"
#include "topology.h"

// Until it has agreed on one.
#define NO_CONTEXT (-1)

// Takes over one reference to each group. `remote` is null for an intra-communicator.
static MPI_Comm make_comm(MPI_Comm parent, int context, MPI_Group group, MPI_Group remote) {
  MPI_Comm comm = wmpi_allocate(sizeof(struct wmpi_comm));
  *comm = (struct wmpi_comm){.references = 1,
                             .context = context,
                             .group = group,
                             .peers = remote ?: RETAIN(group),
                             .is_inter = remote != MPI_GROUP_NULL,
                             .errhandler = RETAIN(parent->errhandler)};
  return comm;
}

void wmpi_destroy_comm(MPI_Comm comm) {
  if (comm->offload != NULL) wmpi_offload_release(comm);
  if (comm->context != NO_CONTEXT) wmpi_free_context(comm->context);
  wmpi_release_group(comm->group);
  wmpi_release_group(comm->peers);
  wmpi_release_errhandler(comm->errhandler);
  free(comm->topology);
  free(comm);
}

int wmpi_Comm_free(MPI_Comm* comm) {
  REQUIRE((*comm)->references != 0, MPI_ERR_COMM);
  TRY(wmpi_delete_attributes(HOLDER(OBJECT_COMM, *comm)));
  wmpi_release_comm(*comm);
  *comm = MPI_COMM_NULL;
  return MPI_SUCCESS;
}

int wmpi_Comm_disconnect(MPI_Comm* comm) {
  REQUIRE((*comm)->references != 0, MPI_ERR_COMM);
  return wmpi_Barrier(*comm) ?: wmpi_Comm_free(comm);
}

// The handle and the attributes are there before the first wait, as MPI_Comm_idup needs.
int wmpi_Comm_dup(MPI_Comm comm, MPI_Comm* result) {
  MPI_Comm copy = *result =
      make_comm(comm, NO_CONTEXT, RETAIN(comm->group), comm->is_inter ? RETAIN(comm->peers) : MPI_GROUP_NULL);
  if (comm->topology != NULL) copy->topology = wmpi_duplicate(comm->topology, comm->topology->bytes);
  int error = wmpi_copy_attributes(HOLDER(OBJECT_COMM, comm), HOLDER(OBJECT_COMM, copy));
  error = wmpi_agree_on_context(all_of(comm), &copy->context) ?: error;
  if (error != MPI_SUCCESS && wmpi_task == NULL) wmpi_Comm_free(result);
  return error;
}

int wmpi_Comm_dup_with_info(MPI_Comm comm, MPI_Info info, MPI_Comm* result) {
  (void)info;
  return wmpi_Comm_dup(comm, result);
}

// Takes over one reference to each group. A rank that is not in the first gets no communicator.
static int create(struct electorate ranks, MPI_Comm parent, MPI_Group group, MPI_Group remote, MPI_Comm* result) {
  *result = make_comm(parent, NO_CONTEXT, group, remote);
  const int error = wmpi_agree_on_context(ranks, &(*result)->context);
  if (error != MPI_SUCCESS || group->rank == MPI_UNDEFINED || remote == MPI_GROUP_EMPTY) wmpi_Comm_free(result);
  return error;
}

int wmpi_comm_of_first(MPI_Comm comm, int size, MPI_Comm* result) {
  const int* members = comm->group->members;
  MPI_Group group = size == comm->group->size
                        ? RETAIN(comm->group)
                        : wmpi_make_group(size, members ? wmpi_duplicate(members, size * sizeof(int)) : NULL);
  return create(all_of(comm), comm, group, MPI_GROUP_NULL, result);
}

struct wish {
  int colour, key, rank;
};

static int by_key(const void* first, const void* second) {
  const struct wish *a = first, *b = second;
  return a->key != b->key ? (a->key < b->key ? -1 : 1) : a->rank - b->rank;
}

// Reorders the wishes, of which there is one for each of the group.
static MPI_Group group_of_colour(MPI_Group group, struct wish* wishes, int colour) {
  int size = 0;
  for (int rank = 0; rank < group->size; rank++) {
    if (wishes[rank].colour == colour) wishes[size++] = wishes[rank];
  }
  qsort(wishes, size, sizeof *wishes, by_key);
  int* members = wmpi_allocate(size * sizeof(int));
  for (int rank = 0; rank < size; rank++) members[rank] = wmpi_member(group, wishes[rank].rank);
  return wmpi_make_group(size, members);
}

int wmpi_Comm_split(MPI_Comm comm, int colour, int key, MPI_Comm* result) {
  REQUIRE(colour >= 0 || colour == MPI_UNDEFINED, MPI_ERR_ARG);
  const size_t bytes = comm->group->size * sizeof(struct wish);
  const size_t remote_bytes = comm->is_inter ? comm->peers->size * sizeof(struct wish) : 0;
  struct wish *ours = wmpi_allocate(bytes + remote_bytes), *theirs = ours + comm->group->size;
  ours[comm->group->rank] = (struct wish){colour, key, comm->group->rank};
  int error = wmpi_allgather((struct layout){.each = raw_span(ours, sizeof *ours)}, comm);
  if (comm->is_inter) error = error ?: swap_with_remote(raw_span(ours, bytes), raw_span(theirs, remote_bytes), comm);
  *result = MPI_COMM_NULL;
  if (error == MPI_SUCCESS) {
    MPI_Group group = colour == MPI_UNDEFINED ? MPI_GROUP_EMPTY : group_of_colour(comm->group, ours, colour);
    error = create(all_of(comm), comm, group,
                   comm->is_inter ? group_of_colour(comm->peers, theirs, colour) : MPI_GROUP_NULL, result);
  }
  free(ours);
  return error;
}

// The kernel lets no two processes share memory, even on one node. So each rank is alone.
int wmpi_Comm_split_type(MPI_Comm comm, int type, int key, MPI_Info info, MPI_Comm* result) {
  (void)key, (void)info;
  REQUIRE(type == MPI_COMM_TYPE_SHARED || type == MPI_UNDEFINED, MPI_ERR_ARG);
  *result = MPI_COMM_NULL;
  if (type == MPI_UNDEFINED || comm->is_inter) return MPI_SUCCESS;
  return create(all_of(MPI_COMM_SELF), comm, wmpi_COMM_SELF.group, MPI_GROUP_NULL, result);
}

static int check_subgroup(MPI_Comm comm, MPI_Group group) {
  for (int rank = 0; rank < group->size; rank++)
    REQUIRE(wmpi_rank_in(comm->group, wmpi_member(group, rank)) != MPI_UNDEFINED, MPI_ERR_GROUP);
  return MPI_SUCCESS;
}

int wmpi_Comm_create(MPI_Comm comm, MPI_Group group, MPI_Comm* result) {
  TRY(check_subgroup(comm, group));
  if (comm->is_inter)
    return wmpi_Comm_split(comm, group->rank == MPI_UNDEFINED ? MPI_UNDEFINED : 0, group->rank, result);
  return create(all_of(comm), comm, RETAIN(group), MPI_GROUP_NULL, result);
}

int wmpi_Comm_create_group(MPI_Comm comm, MPI_Group group, int tag, MPI_Comm* result) {
  TRY(wmpi_check_intracomm(comm) ?: check_subgroup(comm, group));
  REQUIRE(tag >= 0, MPI_ERR_TAG);
  *result = MPI_COMM_NULL;
  if (group->rank == MPI_UNDEFINED) return MPI_SUCCESS;
  // The members agree in the parent's context, with a tag that none of its collectives has. Sends may outlast the call.
  MPI_Comm members = make_comm(comm, comm->context, RETAIN(group), MPI_GROUP_NULL);
  members->tag = FIRST_GROUP_TAG | tag;
  const int error = create(all_of(members), comm, RETAIN(group), MPI_GROUP_NULL, result);
  members->context = NO_CONTEXT;
  wmpi_release_comm(members);
  return error;
}

static int* list_members(MPI_Group first, MPI_Group second) {
  int* members = wmpi_allocate((first->size + second->size) * sizeof(int));
  for (int rank = 0; rank < first->size; rank++) members[rank] = wmpi_member(first, rank);
  for (int rank = 0; rank < second->size; rank++) members[first->size + rank] = wmpi_member(second, rank);
  return members;
}

int wmpi_Intercomm_create(MPI_Comm comm, int leader, MPI_Comm across, int remote_leader, int tag, MPI_Comm* result) {
  TRY(wmpi_check_intracomm(comm));
  REQUIRE(leader >= 0 && leader < comm->group->size, MPI_ERR_RANK);
  struct electorate ranks = {.local = comm, .has_two_sides = true, .leader = leader};
  if (comm->group->rank == leader) {
    REQUIRE(across != MPI_COMM_NULL, MPI_ERR_COMM);
    REQUIRE(remote_leader >= 0 && remote_leader < across->peers->size, MPI_ERR_RANK);
    REQUIRE(tag >= 0, MPI_ERR_TAG);
    ranks.other = (struct envelope){across, wmpi_member(across->peers, remote_leader), tag, CHANNEL_PRIVATE};
  }
  int size = 0;
  TRY(wmpi_swap_by_leaders(span_of(&comm->group->size, 1, MPI_INT), span_of(&size, 1, MPI_INT), leader, ranks.other,
                           comm));
  int *ours = list_members(comm->group, MPI_GROUP_EMPTY), *theirs = wmpi_allocate(size * sizeof(int));
  int error = wmpi_swap_by_leaders(span_of(ours, comm->group->size, MPI_INT), span_of(theirs, size, MPI_INT), leader,
                                   ranks.other, comm);
  free(ours);
  MPI_Group remote = wmpi_make_group(size, theirs);
  if (error == MPI_SUCCESS && remote->rank != MPI_UNDEFINED) error = MPI_ERR_RANK;  // the groups overlap
  if (error != MPI_SUCCESS) wmpi_release_group(remote);
  return error ?: create(ranks, comm, RETAIN(comm->group), remote, result);
}

int wmpi_Intercomm_merge(MPI_Comm comm, int high, MPI_Comm* result) {
  REQUIRE(comm->is_inter, MPI_ERR_COMM);
  int other_high = 0;
  TRY(swap_with_remote(span_of(&high, 1, MPI_INT), span_of(&other_high, 1, MPI_INT), comm));
  const bool goes_first = !high != !other_high ? !high : wmpi_member(comm->group, 0) < wmpi_member(comm->peers, 0);
  int* members = goes_first ? list_members(comm->group, comm->peers) : list_members(comm->peers, comm->group);
  return create(all_of(comm), comm, wmpi_make_group(comm->group->size + comm->peers->size, members), MPI_GROUP_NULL,
                result);
}
