// Groups: ordered sets of the world's ranks.
#include <stdlib.h>

#include "../core.h"

struct wmpi_group wmpi_GROUP_EMPTY = {.number = NUMBER_GROUP_EMPTY, .rank = MPI_UNDEFINED};

MPI_Group wmpi_make_group(int size, int* members) {
  if (size == 0) {
    free(members);
    return MPI_GROUP_EMPTY;
  }
  MPI_Group group = wmpi_allocate(sizeof(struct wmpi_group));
  *group = (struct wmpi_group){.references = 1, .size = size, .rank = MPI_UNDEFINED, .members = members};
  for (int rank = 0; rank < size && group->rank == MPI_UNDEFINED; rank++) {
    if (wmpi_member(group, rank) == wmpi_COMM_WORLD.group->rank) group->rank = rank;
  }
  return group;
}

void wmpi_release_group(MPI_Group group) {
  if (!IS_LAST_RELEASE(group)) return;
  free(group->members);
  free(group->ranks);
  free(group);
}

int wmpi_rank_in(MPI_Group group, int world_rank) {
  if (group->members == NULL) return world_rank < group->size ? world_rank : MPI_UNDEFINED;
  if (group->ranks == NULL) {
    group->ranks = wmpi_allocate(wmpi_COMM_WORLD.group->size * sizeof(int));
    for (int rank = 0; rank < group->size; rank++) group->ranks[group->members[rank]] = rank + 1;
  }
  return group->ranks[world_rank] != 0 ? group->ranks[world_rank] - 1 : MPI_UNDEFINED;
}

// Copies those of `from` whose membership of `other` is as wanted, and returns how many.
static int filter(MPI_Group from, MPI_Group other, bool wanted, int* members) {
  int count = 0;
  for (int rank = 0; rank < from->size; rank++) {
    const int member = wmpi_member(from, rank);
    if ((wmpi_rank_in(other, member) != MPI_UNDEFINED) == wanted) members[count++] = member;
  }
  return count;
}

int wmpi_compare_groups(MPI_Group a, MPI_Group b) {
  if (a->size != b->size) return MPI_UNEQUAL;
  int same = 0;
  while (same < a->size && wmpi_member(a, same) == wmpi_member(b, same)) same++;
  if (same == a->size) return MPI_IDENT;
  int* members = wmpi_allocate(a->size * sizeof(int));
  const int shared = filter(a, b, true, members);
  free(members);
  return shared == a->size ? MPI_SIMILAR : MPI_UNEQUAL;
}

static int select_ranks(MPI_Group group, int count, const int ranks[], bool includes, MPI_Group* result) {
  if (count < 0 || count > group->size) return MPI_ERR_ARG;
  bool* is_listed = wmpi_allocate(group->size);
  int valid = 0;
  while (valid < count && ranks[valid] >= 0 && ranks[valid] < group->size && !is_listed[ranks[valid]])
    is_listed[ranks[valid++]] = true;
  if (valid == count) {
    const int size = includes ? count : group->size - count;
    int* members = wmpi_allocate(size * sizeof(int));
    for (int i = 0, rank = 0; i < size; i++) {
      while (!includes && is_listed[rank]) rank++;
      members[i] = wmpi_member(group, includes ? ranks[i] : rank++);
    }
    *result = wmpi_make_group(size, members);
  }
  free(is_listed);
  return valid == count ? MPI_SUCCESS : MPI_ERR_RANK;
}

static int select_ranges(MPI_Group group, int count, int ranges[][3], bool includes, MPI_Group* result) {
  int* ranks = wmpi_allocate(group->size * sizeof(int));
  int size = 0, error = count < 0 ? MPI_ERR_ARG : MPI_SUCCESS;
  for (int i = 0; i < count && error == MPI_SUCCESS; i++) {
    const long first = ranges[i][0], last = ranges[i][1], stride = ranges[i][2];
    if (stride == 0 || (last - first) * stride < 0 || (last - first) / stride >= group->size - size) {
      error = MPI_ERR_ARG;
    } else {
      for (long step = 0; step <= (last - first) / stride; step++) ranks[size++] = (int)(first + step * stride);
    }
  }
  error = error ?: select_ranks(group, size, ranks, includes, result);
  free(ranks);
  return error;
}

int wmpi_Group_size(MPI_Group group, int* size) {
  *size = group->size;
  return MPI_SUCCESS;
}

int wmpi_Group_rank(MPI_Group group, int* rank) {
  *rank = group->rank;
  return MPI_SUCCESS;
}

int wmpi_Group_translate_ranks(MPI_Group from, int count, const int ranks[], MPI_Group to, int translated[]) {
  REQUIRE(count >= 0, MPI_ERR_ARG);
  for (int i = 0; i < count; i++) {
    REQUIRE(ranks[i] == MPI_PROC_NULL || (ranks[i] >= 0 && ranks[i] < from->size), MPI_ERR_RANK);
    translated[i] = ranks[i] == MPI_PROC_NULL ? MPI_PROC_NULL : wmpi_rank_in(to, wmpi_member(from, ranks[i]));
  }
  return MPI_SUCCESS;
}

int wmpi_Group_compare(MPI_Group a, MPI_Group b, int* result) {
  *result = wmpi_compare_groups(a, b);
  return MPI_SUCCESS;
}

int wmpi_Group_union(MPI_Group a, MPI_Group b, MPI_Group* result) {
  int* members = wmpi_allocate((a->size + b->size) * sizeof(int));
  for (int rank = 0; rank < a->size; rank++) members[rank] = wmpi_member(a, rank);
  *result = wmpi_make_group(a->size + filter(b, a, false, members + a->size), members);
  return MPI_SUCCESS;
}

static int make_filtered(MPI_Group a, MPI_Group b, bool wanted, MPI_Group* result) {
  int* members = wmpi_allocate(a->size * sizeof(int));
  *result = wmpi_make_group(filter(a, b, wanted, members), members);
  return MPI_SUCCESS;
}

int wmpi_Group_intersection(MPI_Group a, MPI_Group b, MPI_Group* result) { return make_filtered(a, b, true, result); }

int wmpi_Group_difference(MPI_Group a, MPI_Group b, MPI_Group* result) { return make_filtered(a, b, false, result); }

int wmpi_Group_incl(MPI_Group group, int count, const int ranks[], MPI_Group* result) {
  return select_ranks(group, count, ranks, true, result);
}

int wmpi_Group_excl(MPI_Group group, int count, const int ranks[], MPI_Group* result) {
  return select_ranks(group, count, ranks, false, result);
}

int wmpi_Group_range_incl(MPI_Group group, int count, int ranges[][3], MPI_Group* result) {
  return select_ranges(group, count, ranges, true, result);
}

int wmpi_Group_range_excl(MPI_Group group, int count, int ranges[][3], MPI_Group* result) {
  return select_ranges(group, count, ranges, false, result);
}

int wmpi_Group_free(MPI_Group* group) {
  wmpi_release_group(*group);
  *group = MPI_GROUP_NULL;
  return MPI_SUCCESS;
}
