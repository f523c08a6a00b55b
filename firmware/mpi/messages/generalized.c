// Generalized requests, which the program completes itself.
#include "../requests.h"
#include "../threads.h"

int wmpi_Grequest_start(MPI_Grequest_query_function* query, MPI_Grequest_free_function* discard,
                        MPI_Grequest_cancel_function* cancel, void* state, MPI_Request* request,
                        enum wmpi_language language) {
  REQUIRE(query != NULL && discard != NULL && cancel != NULL, MPI_ERR_ARG);
  *request = wmpi_make_pending(MODE_GENERALIZED, raw_span(NULL, 0), MPI_COMM_WORLD);
  (*request)->query = (wmpi_callback*)query;
  (*request)->discard = (wmpi_callback*)discard;
  (*request)->cancel = (wmpi_callback*)cancel;
  (*request)->language = language;
  (*request)->owner = state;
  return MPI_SUCCESS;
}

int wmpi_Grequest_complete(MPI_Request request) {
  REQUIRE(request->mode == MODE_GENERALIZED && request->awaited != 0, MPI_ERR_REQUEST);
  wmpi_advance(request);
  wmpi_wake_threads();
  return MPI_SUCCESS;
}

int wmpi_query_generalized(MPI_Request request) {
  if (request->language == LANGUAGE_C)
    return ((MPI_Grequest_query_function*)request->query)(request->owner, &request->status);
  int error = MPI_SUCCESS;
  ((void (*)(void*, MPI_Status*, int*))request->query)(request->owner, &request->status, &error);
  return error;
}

int wmpi_cancel_generalized(MPI_Request request) {
  int is_complete = request->awaited == 0, error = MPI_SUCCESS;
  if (request->language == LANGUAGE_C)
    return ((MPI_Grequest_cancel_function*)request->cancel)(request->owner, is_complete);
  ((void (*)(void*, int*, int*))request->cancel)(request->owner, &is_complete, &error);
  return error;
}

static void free_when_complete(MPI_Request request) { request->status.MPI_ERROR = wmpi_free_generalized(request); }

int wmpi_free_generalized(MPI_Request request) {
  int error = MPI_SUCCESS;
  if (request->awaited != 0) {
    request->on_complete = free_when_complete;
  } else if (request->language == LANGUAGE_C) {
    error = ((MPI_Grequest_free_function*)request->discard)(request->owner);
  } else {
    ((void (*)(void*, int*))request->discard)(request->owner, &error);
  }
  return error;
}
