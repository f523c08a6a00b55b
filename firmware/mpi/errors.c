// Error codes and error handlers.
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <weir/process.h>

#include "core.h"

struct wmpi_errhandler wmpi_ERRORS_ARE_FATAL = {.number = NUMBER_ERRORS_ARE_FATAL},
                       wmpi_ERRORS_RETURN = {.number = NUMBER_ERRORS_RETURN};

struct code {
  int error_class;
  const char* description;
};

#define CLASS(name, description) [name] = {name, description},
static const struct code predefined[ERR_END] = {
    [ERR_NOT_RUNNING] = {MPI_ERR_OTHER, "called before MPI_Init or after MPI_Finalize"},
    [ERR_UNREACHABLE] = {MPI_ERR_OTHER,
                         "the network failed to deliver a message: a node is down, or its data was corrupted"},
    [ERR_NO_CONTEXT] = {MPI_ERR_OTHER, "too many communicators at once"},
    [ERR_BSEND_FULL] = {MPI_ERR_BUFFER, "the attached buffer has no room for the message"},
    [ERR_UNCOMMITTED] = {MPI_ERR_TYPE, "the datatype is not committed"},
    [ERR_INTERCOMM] = {MPI_ERR_COMM, "not available on an inter-communicator"},
    [ERR_BAD_VIEW] = {MPI_ERR_IO, "the filetype's offsets are negative or fall, or overlap in a file that is written"},
    ERROR_CLASSES(CLASS)};

// The program's own codes follow MPI_ERR_LASTCODE.
static struct code* added;
int wmpi_last_error_code = MPI_ERR_LASTCODE;
static MPI_Comm blamed;

static struct code* find_added(int code) {
  return code > MPI_ERR_LASTCODE && code <= wmpi_last_error_code ? &added[code - MPI_ERR_LASTCODE - 1] : NULL;
}

static const struct code* find(int code) {
  return code >= 0 && code < ERR_END && predefined[code].description != NULL ? &predefined[code] : find_added(code);
}

void wmpi_fatal(const char* format, ...) {
  fprintf(stderr, "rank %d: ", (int)weir_process->rank);
  va_list values;
  va_start(values, format);
  vfprintf(stderr, format, values);
  va_end(values);
  fputc('\n', stderr);
  exit(EXIT_FAILURE);
}

int wmpi_raise(MPI_Errhandler handler, void* object, MPI_Fint number, int code, const char* call) {
  if (wmpi_stage != RUNNING || handler == MPI_ERRORS_ARE_FATAL) {
    if (find(code) == NULL || find(code)->description == NULL) wmpi_fatal("%s: error %d", call, code);
    wmpi_fatal("%s: %s", call, find(code)->description);
  }
  int shown = code;
  if (handler->function != NULL)
    ((void (*)(void*, int*, ...))handler->function)(handler->language == LANGUAGE_C ? (void*)&object : &number, &shown);
  return code;
}

void wmpi_blame(MPI_Comm comm) { blamed = RETAIN(comm); }

int wmpi_raise_Comm(MPI_Comm comm, int code, const char* call) {
  MPI_Comm retained = blamed;
  blamed = MPI_COMM_NULL;
  comm = retained ?: comm ?: MPI_COMM_WORLD;
  wmpi_raise(comm->errhandler, comm, NUMBER_OF(comm), code, call);
  if (retained != MPI_COMM_NULL) wmpi_release_comm(retained);
  return code;
}

int wmpi_Error_string(int code, char* text, int* length) {
  REQUIRE(find(code) != NULL, MPI_ERR_ARG);
  *length = wmpi_copy_text(text, MPI_MAX_ERROR_STRING, find(code)->description ?: "");
  return MPI_SUCCESS;
}

int wmpi_Error_class(int code, int* error_class) {
  REQUIRE(find(code) != NULL, MPI_ERR_ARG);
  *error_class = find(code)->error_class;
  return MPI_SUCCESS;
}

static int add_code(int error_class, int* code) {
  struct code* more = realloc(added, (wmpi_last_error_code - MPI_ERR_LASTCODE + 1) * sizeof *added);
  REQUIRE(more != NULL, MPI_ERR_NO_MEM);
  added = more;
  *code = ++wmpi_last_error_code;
  *find_added(*code) = (struct code){error_class, NULL};
  return MPI_SUCCESS;
}

int wmpi_Add_error_class(int* error_class) { return add_code(wmpi_last_error_code + 1, error_class); }

int wmpi_Add_error_code(int error_class, int* code) {
  REQUIRE(find(error_class) != NULL, MPI_ERR_ARG);
  return add_code(error_class, code);
}

int wmpi_Add_error_string(int code, const char* text) {
  REQUIRE(find_added(code) != NULL && strlen(text) < MPI_MAX_ERROR_STRING, MPI_ERR_ARG);
  free((char*)find_added(code)->description);
  find_added(code)->description = wmpi_duplicate(text, strlen(text) + 1);
  return MPI_SUCCESS;
}

int wmpi_make_errhandler(enum wmpi_object serves, wmpi_callback* function, enum wmpi_language language,
                         MPI_Errhandler* handler) {
  REQUIRE(function != NULL, MPI_ERR_ARG);
  *handler = wmpi_duplicate(&(struct wmpi_errhandler){1, 0, serves, language, function}, sizeof **handler);
  return MPI_SUCCESS;
}

void wmpi_release_errhandler(MPI_Errhandler handler) {
  if (IS_LAST_RELEASE(handler)) free(handler);
}

int wmpi_replace_errhandler(enum wmpi_object object, MPI_Errhandler* place, MPI_Errhandler handler) {
  REQUIRE(handler->function == NULL || handler->serves == object, MPI_ERR_ARG);
  MPI_Errhandler old = *place;
  *place = RETAIN(handler);
  wmpi_release_errhandler(old);
  return MPI_SUCCESS;
}

int wmpi_Errhandler_free(MPI_Errhandler* handler) {
  wmpi_release_errhandler(*handler);
  *handler = MPI_ERRHANDLER_NULL;
  return MPI_SUCCESS;
}

int wmpi_Comm_create_errhandler(MPI_Comm_errhandler_function* function, MPI_Errhandler* handler,
                                enum wmpi_language language) {
  return wmpi_make_errhandler(OBJECT_COMM, (wmpi_callback*)function, language, handler);
}

int wmpi_Comm_set_errhandler(MPI_Comm comm, MPI_Errhandler handler) {
  return wmpi_replace_errhandler(OBJECT_COMM, &comm->errhandler, handler);
}

int wmpi_Comm_get_errhandler(MPI_Comm comm, MPI_Errhandler* handler) {
  *handler = RETAIN(comm->errhandler);
  return MPI_SUCCESS;
}

int wmpi_Comm_call_errhandler(MPI_Comm comm, int code) {
  wmpi_raise_Comm(comm, code, "MPI_Comm_call_errhandler");
  return MPI_SUCCESS;
}
