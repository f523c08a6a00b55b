// Groups, communicators, attributes and error handlers.
#include "checks.h"

static MPI_Group world;

// Frees the group.
static bool has_members(MPI_Group group, int count, int first, int step) {
  int actual = -1;
  MPI_Group_size(group, &actual);
  bool holds = actual == count;
  for (int i = 0; holds && i < count; i++) {
    MPI_Group_translate_ranks(group, 1, &i, world, &actual);
    holds = actual == first + i * step;
  }
  MPI_Group_free(&group);
  return holds;
}

static MPI_Group group_of(MPI_Comm comm) {
  MPI_Group group;
  MPI_Comm_group(comm, &group);
  return group;
}

static int compare(MPI_Comm a, MPI_Comm b) {
  int result = -1;
  MPI_Comm_compare(a, b, &result);
  return result;
}

static void check_groups(void) {
  MPI_Group evens, reversed, group;
  int result = -1;
  MPI_Group_range_incl(world, 1, (int[][3]){{0, size - 1, 2}}, &evens);
  MPI_Group_range_incl(world, 1, (int[][3]){{size - 1, 0, -1}}, &reversed);
  MPI_Group_rank(evens, &result);
  CHECK(result == (rank % 2 == 0 ? rank / 2 : MPI_UNDEFINED));
  MPI_Group_compare(world, reversed, &result);
  CHECK(result == (size == 1 ? MPI_IDENT : MPI_SIMILAR));
  MPI_Group_difference(world, evens, &group);
  CHECK(has_members(group, size / 2, 1, 2));
  MPI_Group_range_excl(world, 1, (int[][3]){{0, size - 1, 2}}, &group);
  CHECK(has_members(group, size / 2, 1, 2));
  MPI_Group_intersection(reversed, evens, &group);
  CHECK(has_members(group, (size + 1) / 2, (size - 1) / 2 * 2, -2));
  MPI_Group_union(reversed, evens, &group);
  CHECK(has_members(group, size, size - 1, -1));
  MPI_Group_excl(reversed, 1, (int[]){0}, &group);
  CHECK(has_members(group, size - 1, size - 2, -1));
  MPI_Group_incl(reversed, 1, (int[]){0}, &group);
  CHECK(has_members(group, 1, size - 1, 0));

  MPI_Comm comm;
  MPI_Comm_create(WORLD, evens, &comm);
  CHECK((comm == MPI_COMM_NULL) == (rank % 2 == 1));
  if (comm != MPI_COMM_NULL) {
    CHECK(has_members(group_of(comm), (size + 1) / 2, 0, 2));
    MPI_Comm_free(&comm);
  }
  MPI_Group_free(&evens);
  MPI_Group_free(&reversed);
}

static void check_contexts(void) {
  MPI_Comm copy, half;
  MPI_Comm_dup(WORLD, &copy);
  CHECK(compare(WORLD, WORLD) == MPI_IDENT && compare(WORLD, copy) == MPI_CONGRUENT);
  int in_world = 0, in_copy = 0;
  MPI_Request receive;
  MPI_Irecv(&in_world, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &receive);
  MPI_Sendrecv(&(int){1}, 1, MPI_INT, right, 0, &in_copy, 1, MPI_INT, left, 0, copy, MPI_STATUS_IGNORE);
  MPI_Barrier(WORLD);
  MPI_Send(&(int){2}, 1, MPI_INT, right, 0, WORLD);
  MPI_Wait(&receive, MPI_STATUS_IGNORE);
  CHECK(in_copy == 1 && in_world == 2);
  MPI_Comm_free(&copy);

  MPI_Comm_split(WORLD, rank % 2, -rank, &half);
  const int count = (size + 1 - rank % 2) / 2, highest = rank % 2 + 2 * (count - 1);
  CHECK(has_members(group_of(half), count, highest, -2) && (size == 1 || compare(WORLD, half) == MPI_UNEQUAL));
  int first = rank;
  MPI_Bcast(&first, 1, MPI_INT, 0, half);
  CHECK(first == highest);
  MPI_Comm_free(&half);
  MPI_Comm_split(WORLD, rank == 0 ? MPI_UNDEFINED : 5, 0, &half);
  CHECK(rank == 0 ? half == MPI_COMM_NULL : has_members(group_of(half), size - 1, 1, 1));
  if (rank != 0) MPI_Comm_free(&half);
  CHECK(has_members(group_of(MPI_COMM_SELF), 1, rank, 0));
}

// Between rank 0 and the rest.
static void check_inter_communicators(void) {
  MPI_Comm side, inter, copy, merged;
  MPI_Comm_split(WORLD, rank != 0, 0, &side);
  MPI_Intercomm_create(side, rank == 0 ? 0 : size - 2, WORLD, rank == 0 ? size - 1 : 0, 9, &inter);
  MPI_Comm_dup(inter, &copy);
  int is_inter = false, remote_size = 0;
  MPI_Comm_test_inter(copy, &is_inter);
  MPI_Comm_remote_size(copy, &remote_size);
  MPI_Group remote;
  MPI_Comm_remote_group(copy, &remote);
  CHECK(is_inter && has_members(remote, remote_size, rank == 0, 1) && remote_size == (rank == 0 ? size - 1 : 1));
  for (int peer = 0, value = -1; peer < remote_size; peer++) {
    MPI_Sendrecv(&rank, 1, MPI_INT, peer, 0, &value, 1, MPI_INT, peer, 0, copy, MPI_STATUS_IGNORE);
    CHECK(value == (rank == 0 ? peer + 1 : 0));
  }
  MPI_Comm evens;
  MPI_Comm_split(copy, rank % 2, 0, &evens);
  CHECK((evens == MPI_COMM_NULL) == (rank % 2 == 1 || size == 2));
  if (evens != MPI_COMM_NULL) {
    MPI_Comm_remote_group(evens, &remote);
    CHECK(rank == 0 ? has_members(remote, (size - 1) / 2, 2, 2) : has_members(remote, 1, 0, 0));
    MPI_Comm_free(&evens);
  }
  MPI_Intercomm_merge(copy, rank == 0, &merged);
  int merged_rank = -1, sum = 0;
  MPI_Comm_rank(merged, &merged_rank);
  MPI_Allreduce(&(int){1}, &sum, 1, MPI_INT, MPI_SUM, merged);
  CHECK(merged_rank == left && sum == size);
  MPI_Comm* all[] = {&side, &inter, &copy, &merged};
  for (int i = 0; i < COUNT(all); i++) MPI_Comm_free(all[i]);
}

static int count_deletion(MPI_Comm comm, int key, void* value, void* state) {
  (void)comm, (void)key;
  *(int*)state += *(int*)value;
  return MPI_SUCCESS;
}

static int* attribute(MPI_Comm comm, int key) {
  int *value = NULL, found = false;
  MPI_Comm_get_attr(comm, key, &value, &found);
  return found ? value : NULL;
}

static void check_attributes(void) {
  int kept = 0, dropped = 0, deleted = 0, values[] = {1, 10, 100};
  MPI_Comm first, second;
  MPI_Comm_create_keyval(MPI_COMM_DUP_FN, count_deletion, &kept, &deleted);
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, count_deletion, &dropped, &deleted);
  MPI_Comm_dup(WORLD, &first);
  MPI_Comm_set_attr(first, kept, &values[0]);
  MPI_Comm_set_attr(first, kept, &values[1]);
  MPI_Comm_set_attr(first, dropped, &values[2]);
  MPI_Comm_dup(first, &second);
  CHECK(deleted == 1 && attribute(second, kept) == &values[1] && attribute(second, dropped) == NULL);
  MPI_Comm_delete_attr(first, dropped);
  CHECK(deleted == 101 && attribute(first, dropped) == NULL);
  MPI_Comm_free_keyval(&kept);
  MPI_Comm_free_keyval(&dropped);
  MPI_Comm_free(&first);
  MPI_Comm_free(&second);
  CHECK(deleted == 121 && kept == MPI_KEYVAL_INVALID && *attribute(WORLD, MPI_TAG_UB) >= 32767);
}

static int noted_class;

static void note_error(MPI_Comm* comm, int* code, ...) {
  (void)comm;
  noted_class = class_of(*code);
}

static void check_error_handlers(void) {
  MPI_Comm parent, child;
  MPI_Errhandler handler;
  MPI_Comm_dup(WORLD, &parent);
  MPI_Comm_create_errhandler(note_error, &handler);
  MPI_Comm_set_errhandler(parent, handler);
  MPI_Errhandler_free(&handler);
  MPI_Comm_dup(parent, &child);
  MPI_Comm_free(&parent);
  char text[MPI_MAX_ERROR_STRING];
  int length = 0;
  MPI_Error_string(MPI_Send(&rank, 1, MPI_INT, size, 0, child), text, &length);
  CHECK(noted_class == MPI_ERR_RANK && strstr(text, "rank") != NULL && length == (int)strlen(text));
  MPI_Comm_free(&child);
}

void check_communicators(void) {
  world = group_of(WORLD);
  check_groups();
  check_contexts();
  if (size > 1) check_inter_communicators();
  check_attributes();
  check_error_handlers();
  MPI_Group_free(&world);
}
