// Starting and ending, time, and the other calls that concern no communication.
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <weir/process.h>

#include "collectives.h"

enum wmpi_stage wmpi_stage;

static int own_rank;
static struct wmpi_group everyone, oneself = {.size = 1, .members = &own_rank};
struct wmpi_comm wmpi_world = {
    .group = &everyone, .peers = &everyone, .errhandler = MPI_ERRORS_ARE_FATAL, .name = "MPI_COMM_WORLD"};
struct wmpi_comm wmpi_self = {
    .context = 1, .group = &oneself, .peers = &oneself, .errhandler = MPI_ERRORS_ARE_FATAL, .name = "MPI_COMM_SELF"};

int MPI_Init(int* argc, char*** argv) {
  (void)argc, (void)argv;
  if (wmpi_stage != BEFORE_INIT) wmpi_fatal("MPI_Init: called a second time");
  everyone.size = (int)weir_process->ranks;
  everyone.rank = own_rank = (int)weir_process->rank;
  wmpi_open_network();
  wmpi_stage = RUNNING;
  return MPI_SUCCESS;
}

int MPI_Init_thread(int* argc, char*** argv, int required, int* provided) {
  (void)required;
  PMPI_Query_thread(provided);
  return PMPI_Init(argc, argv);
}

// The barrier keeps a rank answering until no other needs it.
int MPI_Finalize(void) {
  TRY(NULL, wmpi_check_comm(MPI_COMM_WORLD) ?: wmpi_delete_attributes(MPI_COMM_SELF) ?: wmpi_delete_attributes(MPI_COMM_WORLD));
  wmpi_await_detached_sends();
  TRY(NULL, wmpi_tree_barrier(MPI_COMM_WORLD));
  wmpi_await_detached_sends();
  wmpi_stage = FINALIZED;
  weir_job_leave();
  return MPI_SUCCESS;
}

int MPI_Abort(MPI_Comm comm, int code) {
  (void)comm;
  fprintf(stderr, "rank %d: MPI_Abort with code %d\n", (int)weir_process->rank, code);
  exit(code ?: EXIT_FAILURE);  // success would leave the other ranks running
}

int MPI_Initialized(int* flag) {
  *flag = wmpi_stage != BEFORE_INIT;
  return MPI_SUCCESS;
}

int MPI_Finalized(int* flag) {
  *flag = wmpi_stage == FINALIZED;
  return MPI_SUCCESS;
}

int MPI_Query_thread(int* provided) {
  *provided = MPI_THREAD_SINGLE;
  return MPI_SUCCESS;
}

int MPI_Is_thread_main(int* flag) {
  *flag = true;
  return MPI_SUCCESS;
}

int MPI_Get_version(int* version, int* subversion) {
  *version = MPI_VERSION;
  *subversion = MPI_SUBVERSION;
  return MPI_SUCCESS;
}

int MPI_Get_library_version(char* text, int* length) {
  *length = sprintf(text, "Weir's MPI over Portals");
  return MPI_SUCCESS;
}

int MPI_Get_processor_name(char* name, int* length) {
  gethostname(name, MPI_MAX_PROCESSOR_NAME);
  *length = (int)strlen(name);
  return MPI_SUCCESS;
}

double MPI_Wtime(void) { return (double)weir_time_ns() * PMPI_Wtick(); }

double MPI_Wtick(void) { return 1e-9; }

int MPI_Pcontrol(int level, ...) {
  (void)level;
  return MPI_SUCCESS;
}

int MPI_Alloc_mem(MPI_Aint bytes, MPI_Info info, void* result) {
  (void)info;
  REQUIRE(NULL, bytes >= 0, MPI_ERR_ARG);
  void* memory = memalign(64, bytes ?: 1);
  REQUIRE(NULL, memory != NULL, MPI_ERR_NO_MEM);
  memcpy(result, &memory, sizeof memory);
  return MPI_SUCCESS;
}

int MPI_Free_mem(void* memory) {
  free(memory);
  return MPI_SUCCESS;
}

PROFILED(MPI_Init, MPI_Init_thread, MPI_Finalize, MPI_Abort, MPI_Initialized, MPI_Finalized, MPI_Query_thread,
         MPI_Is_thread_main, MPI_Get_version, MPI_Get_library_version, MPI_Get_processor_name, MPI_Wtime, MPI_Wtick,
         MPI_Pcontrol, MPI_Alloc_mem, MPI_Free_mem);
