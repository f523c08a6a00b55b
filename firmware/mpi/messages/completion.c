// The calls that start, wait for, test, cancel and free requests.
#include <string.h>

#include "../requests.h"
#include "../threads.h"

static bool is_active(MPI_Request request) { return request != MPI_REQUEST_NULL && request->is_active; }
static bool is_pending(MPI_Request request) { return is_active(request) && request->awaited != 0; }
static MPI_Status* status_at(MPI_Status statuses[], int i) { return statuses ? &statuses[i] : MPI_STATUS_IGNORE; }

// Gives the status of a request that is not pending, and its error.
static int examine(MPI_Request request, MPI_Status* status) {
  if (!is_active(request)) {
    if (status != MPI_STATUS_IGNORE) *status = empty_status(MPI_ANY_SOURCE);
    return MPI_SUCCESS;
  }
  if (request->mode == MODE_GENERALIZED) request->status.MPI_ERROR = wmpi_query_generalized(request);
  report_status(status, request->status);
  return request->status.MPI_ERROR;
}

static int retire(MPI_Request* request) {
  if (!is_active(*request)) return MPI_SUCCESS;
  (*request)->is_active = false;
  return (*request)->is_persistent ? MPI_SUCCESS : wmpi_Request_free(request);
}

static int complete_one(MPI_Request* request, MPI_Status* status) {
  const int error = examine(*request, status);
  if (error != MPI_SUCCESS) wmpi_blame((*request)->envelope.comm);
  return retire(request) ?: error;
}

// `indices` is null for all of the first `count`.
static int complete_many(int count, MPI_Request requests[], const int indices[], MPI_Status statuses[]) {
  int result = MPI_SUCCESS;
  MPI_Comm culprit = MPI_COMM_NULL;
  for (int i = 0; i < count; i++) {
    MPI_Request* request = &requests[indices ? indices[i] : i];
    int error = examine(*request, status_at(statuses, i));
    if (error != MPI_SUCCESS && culprit == MPI_COMM_NULL) culprit = RETAIN((*request)->envelope.comm);
    error = retire(request) ?: error;
    if (statuses != MPI_STATUSES_IGNORE) statuses[i].MPI_ERROR = error;
    result = result ?: error;
  }
  if (result == MPI_SUCCESS) return result;
  culprit = culprit ?: MPI_COMM_WORLD;
  if (culprit->errhandler != MPI_ERRORS_ARE_FATAL) result = MPI_ERR_IN_STATUS;  // a last message should say more
  wmpi_blame(culprit);
  wmpi_release_comm(culprit);
  return result;
}

// Lists at most `room` complete requests. Returns how many, or MPI_UNDEFINED if none is active.
static int find_complete(int count, const MPI_Request requests[], int room, int indices[], bool waits) {
  for (;; wmpi_await_event()) {
    wmpi_poll();
    int active = 0, found = 0;
    for (int i = 0; i < count && found < room; i++) {
      active += is_active(requests[i]);
      if (is_active(requests[i]) && requests[i]->awaited == 0) indices[found++] = i;
    }
    if (active == 0) return MPI_UNDEFINED;
    if (found == 0 && !waits) wmpi_pause();
    if (found != 0 || !waits) return found;
  }
}

static bool are_complete(int count, const MPI_Request requests[]) {
  wmpi_poll();
  while (count > 0 && !is_pending(requests[count - 1])) count--;
  if (count != 0) wmpi_pause();
  return count == 0;
}

int wmpi_Wait(MPI_Request* request, MPI_Status* status) {
  while (is_pending(*request)) wmpi_await_event();
  return complete_one(request, status);
}

int wmpi_Test(MPI_Request* request, int* done, MPI_Status* status) {
  *done = are_complete(1, request);
  return *done ? complete_one(request, status) : MPI_SUCCESS;
}

int wmpi_Request_get_status(MPI_Request request, int* done, MPI_Status* status) {
  *done = are_complete(1, &request);
  return *done ? examine(request, status) : MPI_SUCCESS;
}

int wmpi_Waitall(int count, MPI_Request* requests, MPI_Status* statuses) {
  REQUIRE(count >= 0, MPI_ERR_COUNT);
  for (int i = 0; i < count; i++) {
    while (is_pending(requests[i])) wmpi_await_event();
  }
  return complete_many(count, requests, NULL, statuses);
}

int wmpi_Testall(int count, MPI_Request* requests, int* done, MPI_Status* statuses) {
  REQUIRE(count >= 0, MPI_ERR_COUNT);
  *done = are_complete(count, requests);
  return *done ? complete_many(count, requests, NULL, statuses) : MPI_SUCCESS;
}

int wmpi_Waitany(int count, MPI_Request* requests, int* index, MPI_Status* status) {
  REQUIRE(count >= 0, MPI_ERR_COUNT);
  *index = MPI_UNDEFINED;
  const bool has_one = find_complete(count, requests, 1, index, true) == 1;
  return complete_one(has_one ? &requests[*index] : &(MPI_Request){MPI_REQUEST_NULL}, status);
}

int wmpi_Testany(int count, MPI_Request* requests, int* index, int* done, MPI_Status* status) {
  REQUIRE(count >= 0, MPI_ERR_COUNT);
  *index = MPI_UNDEFINED;
  const int found = find_complete(count, requests, 1, index, false);
  *done = found != 0;
  return *done ? complete_one(found == 1 ? &requests[*index] : &(MPI_Request){MPI_REQUEST_NULL}, status) : MPI_SUCCESS;
}

int wmpi_Waitsome(int count, MPI_Request* requests, int* found, int indices[], MPI_Status* statuses) {
  REQUIRE(count >= 0, MPI_ERR_COUNT);
  *found = find_complete(count, requests, count, indices, true);
  return complete_many(*found, requests, indices, statuses);
}

int wmpi_Testsome(int count, MPI_Request* requests, int* found, int indices[], MPI_Status* statuses) {
  REQUIRE(count >= 0, MPI_ERR_COUNT);
  *found = find_complete(count, requests, count, indices, false);
  return complete_many(*found, requests, indices, statuses);
}

int wmpi_Start(MPI_Request* request) {
  REQUIRE(*request != MPI_REQUEST_NULL && (*request)->is_persistent && !(*request)->is_active, MPI_ERR_REQUEST);
  const int error = wmpi_start(*request);
  if (error != MPI_SUCCESS) wmpi_blame((*request)->envelope.comm);
  return error;
}

int wmpi_Startall(int count, MPI_Request* requests) {
  REQUIRE(count >= 0, MPI_ERR_COUNT);
  for (int i = 0; i < count; i++) TRY(wmpi_Start(&requests[i]));
  return MPI_SUCCESS;
}

int wmpi_Request_free(MPI_Request* request) {
  const int error = (*request)->mode == MODE_GENERALIZED ? wmpi_free_generalized(*request) : MPI_SUCCESS;
  wmpi_free_request(*request);
  *request = MPI_REQUEST_NULL;
  return error;
}

int wmpi_Cancel(MPI_Request* request) {
  REQUIRE(is_active(*request), MPI_ERR_REQUEST);
  const enum mode mode = (*request)->mode;
  if (mode == MODE_GENERALIZED) return wmpi_cancel_generalized(*request);
  if (is_pending(*request) && mode != MODE_OTHER)
    (mode == MODE_RECEIVE ? wmpi_cancel_receive : wmpi_cancel_send)(*request);
  wmpi_wake_threads();
  return MPI_SUCCESS;
}

int wmpi_Test_cancelled(const MPI_Status* status, int* cancelled) {
  *cancelled = status->wmpi_cancelled != 0;
  return MPI_SUCCESS;
}

int wmpi_Status_set_cancelled(MPI_Status* status, int cancelled) {
  status->wmpi_cancelled = cancelled;
  return MPI_SUCCESS;
}

int wmpi_Status_c2f(const MPI_Status* status, int for_fortran[]) {
  memcpy(for_fortran, status, sizeof *status);
  return MPI_SUCCESS;
}

int wmpi_Status_f2c(const int from_fortran[], MPI_Status* status) {
  memcpy(status, from_fortran, sizeof *status);
  return MPI_SUCCESS;
}

int wmpi_Status_c2f08(const MPI_Status* status, MPI_Status* copy) {
  *copy = *status;
  return MPI_SUCCESS;
}
