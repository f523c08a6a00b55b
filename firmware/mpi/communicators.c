// Communicators, and what can be asked of them.
#include <stdio.h>

#include "core.h"

int MPI_Comm_size(MPI_Comm comm, int* size) {
  TRY(comm, wmpi_check_comm(comm));
  *size = comm->group->size;
  return MPI_SUCCESS;
}

int MPI_Comm_rank(MPI_Comm comm, int* rank) {
  TRY(comm, wmpi_check_comm(comm));
  *rank = comm->group->rank;
  return MPI_SUCCESS;
}

int MPI_Comm_group(MPI_Comm comm, MPI_Group* group) {
  TRY(comm, wmpi_check_comm(comm));
  *group = RETAIN(comm->group);
  return MPI_SUCCESS;
}

int MPI_Comm_test_inter(MPI_Comm comm, int* flag) {
  TRY(comm, wmpi_check_comm(comm));
  *flag = comm->is_inter;
  return MPI_SUCCESS;
}

int MPI_Comm_remote_size(MPI_Comm comm, int* size) {
  TRY(comm, wmpi_check_comm(comm));
  REQUIRE(comm, comm->is_inter, MPI_ERR_COMM);
  *size = comm->peers->size;
  return MPI_SUCCESS;
}

int MPI_Comm_remote_group(MPI_Comm comm, MPI_Group* group) {
  TRY(comm, wmpi_check_comm(comm));
  REQUIRE(comm, comm->is_inter, MPI_ERR_COMM);
  *group = RETAIN(comm->peers);
  return MPI_SUCCESS;
}

int MPI_Comm_compare(MPI_Comm a, MPI_Comm b, int* result) {
  TRY(a, wmpi_check_comm(a) ?: wmpi_check_comm(b));
  const int groups = wmpi_compare_groups(a->group, b->group), peers = wmpi_compare_groups(a->peers, b->peers);
  const int weaker = groups > peers ? groups : peers;
  *result = a == b ? MPI_IDENT : weaker == MPI_IDENT ? MPI_CONGRUENT : weaker;
  return MPI_SUCCESS;
}

int MPI_Comm_set_name(MPI_Comm comm, const char* name) {
  TRY(comm, wmpi_check_comm(comm));
  snprintf(comm->name, sizeof comm->name, "%s", name);
  return MPI_SUCCESS;
}

int MPI_Comm_get_name(MPI_Comm comm, char* name, int* length) {
  TRY(comm, wmpi_check_comm(comm));
  *length = sprintf(name, "%s", comm->name);
  return MPI_SUCCESS;
}

PROFILED(MPI_Comm_size, MPI_Comm_rank, MPI_Comm_group, MPI_Comm_test_inter, MPI_Comm_remote_size, MPI_Comm_remote_group,
         MPI_Comm_compare, MPI_Comm_set_name, MPI_Comm_get_name);
