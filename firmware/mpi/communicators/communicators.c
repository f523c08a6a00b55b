// Communicators, and what can be asked of them.
#include <limits.h>

#include "../core.h"

int wmpi_Comm_size(MPI_Comm comm, int* size) {
  *size = comm->group->size;
  return MPI_SUCCESS;
}

int wmpi_Comm_rank(MPI_Comm comm, int* rank) {
  *rank = comm->group->rank;
  return MPI_SUCCESS;
}

int wmpi_Comm_group(MPI_Comm comm, MPI_Group* group) {
  *group = RETAIN(comm->group);
  return MPI_SUCCESS;
}

int wmpi_Comm_test_inter(MPI_Comm comm, int* flag) {
  *flag = comm->is_inter;
  return MPI_SUCCESS;
}

int wmpi_Comm_remote_size(MPI_Comm comm, int* size) {
  REQUIRE(comm->is_inter, MPI_ERR_COMM);
  *size = comm->peers->size;
  return MPI_SUCCESS;
}

int wmpi_Comm_remote_group(MPI_Comm comm, MPI_Group* group) {
  REQUIRE(comm->is_inter, MPI_ERR_COMM);
  *group = RETAIN(comm->peers);
  return MPI_SUCCESS;
}

int wmpi_Comm_compare(MPI_Comm a, MPI_Comm b, int* result) {
  const int groups = wmpi_compare_groups(a->group, b->group), peers = wmpi_compare_groups(a->peers, b->peers);
  const int weaker = groups > peers ? groups : peers;
  *result = a == b ? MPI_IDENT : weaker == MPI_IDENT ? MPI_CONGRUENT : weaker;
  return MPI_SUCCESS;
}

int wmpi_Comm_set_name(MPI_Comm comm, const char* name) {
  wmpi_copy_text(comm->name, sizeof comm->name, name);
  return MPI_SUCCESS;
}

int wmpi_Comm_get_name(MPI_Comm comm, char* name, int* length) {
  *length = wmpi_copy_text(name, MPI_MAX_OBJECT_NAME, comm->name);
  return MPI_SUCCESS;
}

// No hint changes what a communicator does, so it keeps none.
int wmpi_Comm_set_info(MPI_Comm comm, MPI_Info info) {
  (void)comm, (void)info;
  return MPI_SUCCESS;
}

int wmpi_Comm_get_info(MPI_Comm comm, MPI_Info* info) {
  (void)comm;
  return wmpi_Info_create(info);
}

// No process was spawned.
int wmpi_Comm_get_parent(MPI_Comm* parent) {
  *parent = MPI_COMM_NULL;
  return MPI_SUCCESS;
}

int wmpi_Comm_create_keyval(MPI_Comm_copy_attr_function* copy, MPI_Comm_delete_attr_function* discard, int* number,
                            void* state, enum wmpi_language language) {
  return wmpi_make_key(OBJECT_COMM, (wmpi_callback*)copy, (wmpi_callback*)discard, number, state, language);
}

int wmpi_Comm_free_keyval(int* number) { return wmpi_free_key(OBJECT_COMM, number); }

int wmpi_Comm_set_attr(MPI_Comm comm, int number, void* value, enum wmpi_language language) {
  return wmpi_set_attribute(HOLDER(OBJECT_COMM, comm), number, value, language);
}

int wmpi_Comm_get_attr(MPI_Comm comm, int number, void* value, int* found, enum wmpi_language language) {
  static int predefined[MPI_LASTUSEDCODE + 1] = {
      [MPI_TAG_UB] = INT_MAX, [MPI_HOST] = MPI_PROC_NULL, [MPI_IO] = MPI_ANY_SOURCE, [MPI_WTIME_IS_GLOBAL] = true};
  if (number < MPI_TAG_UB || number > MPI_LASTUSEDCODE)
    return wmpi_get_attribute(HOLDER(OBJECT_COMM, comm), number, value, found, language);
  predefined[MPI_UNIVERSE_SIZE] = wmpi_COMM_WORLD.group->size;
  int* place = number == MPI_LASTUSEDCODE ? &wmpi_last_error_code : &predefined[number];
  return wmpi_give_attribute(place, *place, value, found, language);
}

int wmpi_Comm_delete_attr(MPI_Comm comm, int number) {
  return wmpi_delete_attribute(HOLDER(OBJECT_COMM, comm), number);
}
