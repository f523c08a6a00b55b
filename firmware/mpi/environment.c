// Starting and ending, time, and the other calls that concern no communication.
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <weir/process.h>

#include "collectives.h"
#include "threads.h"

enum wmpi_stage wmpi_stage;

static int own_rank, thread_level;
static void* main_thread;
static struct wmpi_group everyone, oneself = {.size = 1, .members = &own_rank};

#define PREDEFINED(NAME, its_context, its_group)     \
  wmpi_##NAME = {.number = NUMBER_##NAME,            \
                 .context = (its_context),           \
                 .group = (its_group),               \
                 .peers = (its_group),               \
                 .errhandler = MPI_ERRORS_ARE_FATAL, \
                 .name = "MPI_" #NAME}
struct wmpi_comm PREDEFINED(COMM_WORLD, 0, &everyone), PREDEFINED(COMM_SELF, 1, &oneself);

// Fortran's common blocks of the same names lie here. C uses their addresses too.
_Alignas(16) int wmpi_f_unweighted_[1], wmpi_f_weights_empty_[1];

static void* expect_memory(void* memory, size_t bytes) {
  if (memory == NULL) wmpi_fatal("MPI cannot allocate %zu bytes; see the host's memory.size", bytes);
  return memory;
}

void* wmpi_allocate(size_t bytes) { return expect_memory(calloc(1, bytes ?: 1), bytes); }

void* wmpi_allocate_unset(size_t bytes) { return expect_memory(malloc(bytes ?: 1), bytes); }

void* wmpi_duplicate(const void* data, size_t bytes) { return memcpy(wmpi_allocate_unset(bytes), data, bytes); }

int wmpi_copy_text(char* to, int room, const char* from) {
  const size_t length = strnlen(from, room - 1);
  memcpy(to, from, length);
  to[length] = '\0';
  return (int)length;
}

size_t wmpi_setting(const char* name, size_t usual, size_t most) {
  const char* text = getenv(name);
  if (text == NULL) return usual;
  size_t value = 0;
  const char* end = text;
  for (; *end >= '0' && *end <= '9' && value <= most; end++) value = 10 * value + (*end - '0');
  if (end == text || *end != '\0' || value > most)
    wmpi_fatal("%s must be a number from 0 to %zu, not '%s'", name, most, text);
  return value;
}

int wmpi_Init(int* argc, char*** argv) {
  (void)argc, (void)argv;
  if (wmpi_stage != BEFORE_INIT) wmpi_fatal("MPI_Init: called a second time");
  everyone.size = (int)weir_process->ranks;
  everyone.rank = own_rank = (int)weir_process->rank;
  main_thread = __builtin_thread_pointer();
  wmpi_open_network();
  wmpi_stage = RUNNING;
  return MPI_SUCCESS;
}

int wmpi_Init_thread(int* argc, char*** argv, int required, int* provided) {
  *provided = thread_level = required < MPI_THREAD_SINGLE ? MPI_THREAD_SINGLE : weir_min(required, MPI_THREAD_MULTIPLE);
  wmpi_is_threaded = thread_level == MPI_THREAD_MULTIPLE;
  return wmpi_Init(argc, argv);
}

// The barrier keeps a rank answering until no other needs it.
int wmpi_Finalize(void) {
  REQUIRE(wmpi_stage == RUNNING, ERR_NOT_RUNNING);
  TRY(wmpi_delete_attributes(HOLDER(OBJECT_COMM, &wmpi_COMM_SELF)));
  TRY(wmpi_delete_attributes(HOLDER(OBJECT_COMM, &wmpi_COMM_WORLD)));
  wmpi_await_detached_sends();
  TRY(wmpi_tree_barrier(MPI_COMM_WORLD));
  wmpi_await_detached_sends();
  wmpi_stage = FINALIZED;
  weir_job_leave();
  return MPI_SUCCESS;
}

int wmpi_Abort(MPI_Comm comm, int code) {
  (void)comm;
  fprintf(stderr, "rank %d: MPI_Abort with code %d\n", (int)weir_process->rank, code);
  exit(code % 256 != 0 ? code : EXIT_FAILURE);  // success would leave the other ranks running
}

int wmpi_Initialized(int* flag) {
  *flag = wmpi_stage != BEFORE_INIT;
  return MPI_SUCCESS;
}

int wmpi_Finalized(int* flag) {
  *flag = wmpi_stage == FINALIZED;
  return MPI_SUCCESS;
}

int wmpi_Query_thread(int* provided) {
  *provided = thread_level;
  return MPI_SUCCESS;
}

int wmpi_Is_thread_main(int* flag) {
  *flag = main_thread == __builtin_thread_pointer();
  return MPI_SUCCESS;
}

int wmpi_Get_version(int* version, int* subversion) {
  *version = MPI_VERSION;
  *subversion = MPI_SUBVERSION;
  return MPI_SUCCESS;
}

int wmpi_Get_library_version(char* text, int* length) {
  *length = wmpi_copy_text(text, MPI_MAX_LIBRARY_VERSION_STRING, "Weir's MPI over Portals");
  return MPI_SUCCESS;
}

int wmpi_Get_processor_name(char* name, int* length) {
  gethostname(name, MPI_MAX_PROCESSOR_NAME);
  *length = (int)strlen(name);
  return MPI_SUCCESS;
}

double wmpi_Wtime(void) { return (double)weir_time_ns() * wmpi_Wtick(); }

double wmpi_Wtick(void) { return 1e-9; }

int wmpi_Pcontrol(int level) {
  (void)level;
  return MPI_SUCCESS;
}

int wmpi_Alloc_mem(MPI_Aint bytes, MPI_Info info, void* result) {
  (void)info;
  REQUIRE(bytes >= 0, MPI_ERR_ARG);
  void* memory = memalign(64, bytes ?: 1);
  REQUIRE(memory != NULL, MPI_ERR_NO_MEM);
  memcpy(result, &memory, sizeof memory);
  return MPI_SUCCESS;
}

int wmpi_Free_mem(void* memory) {
  free(memory);
  return MPI_SUCCESS;
}
