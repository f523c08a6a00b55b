// Error codes and error handlers.
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include <weir/process.h>

#include "core.h"

struct wmpi_errhandler wmpi_errors_are_fatal, wmpi_errors_return;

static const char* const descriptions[ERR_END] = {
    [MPI_SUCCESS] = "no error",
    [MPI_ERR_BUFFER] = "invalid buffer",
    [MPI_ERR_COUNT] = "invalid count",
    [MPI_ERR_TYPE] = "invalid datatype",
    [MPI_ERR_TAG] = "invalid tag",
    [MPI_ERR_COMM] = "invalid communicator",
    [MPI_ERR_RANK] = "invalid rank",
    [MPI_ERR_REQUEST] = "invalid request",
    [MPI_ERR_ROOT] = "invalid root",
    [MPI_ERR_GROUP] = "invalid group",
    [MPI_ERR_OP] = "invalid operation, or one that is not defined for this datatype",
    [MPI_ERR_TOPOLOGY] = "the communicator has no such topology",
    [MPI_ERR_DIMS] = "invalid dimensions",
    [MPI_ERR_ARG] = "invalid argument",
    [MPI_ERR_UNKNOWN] = "unknown error",
    [MPI_ERR_TRUNCATE] = "message truncated: it is longer than the buffer",
    [MPI_ERR_OTHER] = "other error",
    [MPI_ERR_INTERN] = "internal error",
    [MPI_ERR_IN_STATUS] = "the error is in a status",
    [MPI_ERR_PENDING] = "the request is pending",
    [MPI_ERR_KEYVAL] = "invalid attribute key",
    [MPI_ERR_NO_MEM] = "out of memory",
    [ERR_NOT_RUNNING] = "called before MPI_Init or after MPI_Finalize",
    [ERR_UNREACHABLE] = "the network failed to deliver a message: a node is down, or its data was corrupted",
    [ERR_NO_CONTEXT] = "too many communicators at once",
    [ERR_BSEND_FULL] = "the attached buffer has no room for the message",
    [ERR_UNCOMMITTED] = "the datatype is not committed",
    [ERR_INTERCOMM] = "not available on an inter-communicator",
};

static bool is_code(int code) { return code >= 0 && code < ERR_END && descriptions[code] != NULL; }

void wmpi_fatal(const char* format, ...) {
  fprintf(stderr, "rank %d: ", (int)weir_process->rank);
  va_list values;
  va_start(values, format);
  vfprintf(stderr, format, values);
  va_end(values);
  fputc('\n', stderr);
  exit(EXIT_FAILURE);
}

void* wmpi_allocate(size_t bytes) {
  void* memory = calloc(1, bytes ?: 1);
  if (memory == NULL) wmpi_fatal("MPI cannot allocate %zu bytes; see the host's memory.size", bytes);
  return memory;
}

int wmpi_raise(MPI_Comm comm, int code, const char* call) {
  if (comm == MPI_COMM_NULL) comm = MPI_COMM_WORLD;
  if (wmpi_stage != RUNNING || comm->errhandler == MPI_ERRORS_ARE_FATAL)
    wmpi_fatal("%s: %s", call, descriptions[is_code(code) ? code : MPI_ERR_UNKNOWN]);
  int shown = code;
  if (comm->errhandler->function != NULL) comm->errhandler->function(&comm, &shown);
  return code;
}

void wmpi_release_errhandler(MPI_Errhandler handler) {
  if (IS_LAST_RELEASE(handler)) free(handler);
}

int MPI_Error_string(int code, char* text, int* length) {
  REQUIRE(NULL, is_code(code), MPI_ERR_ARG);
  *length = sprintf(text, "%s", descriptions[code]);
  return MPI_SUCCESS;
}

int MPI_Error_class(int code, int* error_class) {
  REQUIRE(NULL, is_code(code), MPI_ERR_ARG);
  *error_class = code < ERR_NOT_RUNNING    ? code
                 : code == ERR_BSEND_FULL  ? MPI_ERR_BUFFER
                 : code == ERR_UNCOMMITTED ? MPI_ERR_TYPE
                 : code == ERR_INTERCOMM   ? MPI_ERR_COMM
                                           : MPI_ERR_OTHER;
  return MPI_SUCCESS;
}

int MPI_Comm_create_errhandler(MPI_Handler_function* function, MPI_Errhandler* handler) {
  REQUIRE(NULL, function != NULL, MPI_ERR_ARG);
  *handler = wmpi_allocate(sizeof(struct wmpi_errhandler));
  **handler = (struct wmpi_errhandler){1, function};
  return MPI_SUCCESS;
}

int MPI_Comm_set_errhandler(MPI_Comm comm, MPI_Errhandler handler) {
  TRY(comm, wmpi_check_comm(comm));
  REQUIRE(comm, handler != MPI_ERRHANDLER_NULL, MPI_ERR_ARG);
  MPI_Errhandler old = comm->errhandler;
  comm->errhandler = RETAIN(handler);
  wmpi_release_errhandler(old);
  return MPI_SUCCESS;
}

int MPI_Comm_get_errhandler(MPI_Comm comm, MPI_Errhandler* handler) {
  TRY(comm, wmpi_check_comm(comm));
  *handler = RETAIN(comm->errhandler);
  return MPI_SUCCESS;
}

int MPI_Comm_call_errhandler(MPI_Comm comm, int code) {
  TRY(comm, wmpi_check_comm(comm));
  wmpi_raise(comm, code, __func__);
  return MPI_SUCCESS;
}

int MPI_Errhandler_free(MPI_Errhandler* handler) {
  REQUIRE(NULL, *handler != MPI_ERRHANDLER_NULL, MPI_ERR_ARG);
  wmpi_release_errhandler(*handler);
  *handler = MPI_ERRHANDLER_NULL;
  return MPI_SUCCESS;
}

SECOND_NAME(MPI_Errhandler_create, MPI_Comm_create_errhandler);
SECOND_NAME(MPI_Errhandler_set, MPI_Comm_set_errhandler);
SECOND_NAME(MPI_Errhandler_get, MPI_Comm_get_errhandler);

PROFILED(MPI_Error_string, MPI_Error_class, MPI_Comm_create_errhandler, MPI_Comm_set_errhandler,
         MPI_Comm_get_errhandler, MPI_Comm_call_errhandler, MPI_Errhandler_free, MPI_Errhandler_create,
         MPI_Errhandler_set, MPI_Errhandler_get);
