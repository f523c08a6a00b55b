// The calls that start, wait for, test, cancel and free requests.
#include <weir/process.h>

#include "requests.h"

static bool is_active(MPI_Request request) { return request != MPI_REQUEST_NULL && request->is_active; }
static bool is_pending(MPI_Request request) { return is_active(request) && request->awaited != 0; }
static MPI_Status* status_at(MPI_Status statuses[], int i) { return statuses ? &statuses[i] : MPI_STATUS_IGNORE; }

static void retire(MPI_Request* request) {
  (*request)->is_active = false;
  if ((*request)->is_persistent) return;
  wmpi_free_request(*request);
  *request = MPI_REQUEST_NULL;
}

static void report_inactive(MPI_Status* status) {
  if (status != MPI_STATUS_IGNORE) *status = empty_status(MPI_ANY_SOURCE);
}

// These two take requests that are not pending.
static int complete_one(MPI_Request* request, MPI_Status* status, const char* call) {
  if (!is_active(*request)) {
    report_inactive(status);
    return MPI_SUCCESS;
  }
  report_status(status, (*request)->status);
  const int error = (*request)->status.MPI_ERROR;
  if (error != MPI_SUCCESS) wmpi_raise((*request)->envelope.comm, error, call);
  retire(request);
  return error;
}

// `indices` is null for all of the first `count`.
static int complete_many(int count, MPI_Request requests[], const int indices[], MPI_Status statuses[],
                         const char* call) {
  int result = MPI_SUCCESS;
  for (int i = 0; i < count; i++) {
    MPI_Request* request = &requests[indices ? indices[i] : i];
    if (!is_active(*request)) {
      report_inactive(status_at(statuses, i));
      continue;
    }
    const int error = (*request)->status.MPI_ERROR;
    if (statuses != MPI_STATUSES_IGNORE) statuses[i] = (*request)->status;
    if (error != MPI_SUCCESS && result == MPI_SUCCESS) {
      MPI_Comm comm = (*request)->envelope.comm;
      result = wmpi_raise(comm, comm->errhandler == MPI_ERRORS_ARE_FATAL ? error : MPI_ERR_IN_STATUS, call);
    }
    retire(request);
  }
  return result;
}

static int check_requests(int count) {
  return wmpi_check_comm(MPI_COMM_WORLD) ?: count < 0 ? MPI_ERR_COUNT : MPI_SUCCESS;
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
    if (found == 0 && !waits) weir_yield();
    if (found != 0 || !waits) return found;
  }
}

static bool are_complete(int count, const MPI_Request requests[]) {
  wmpi_poll();
  while (count > 0 && !is_pending(requests[count - 1])) count--;
  if (count != 0) weir_yield();
  return count == 0;
}

int MPI_Wait(MPI_Request* request, MPI_Status* status) {
  TRY(NULL, check_requests(1));
  while (is_pending(*request)) wmpi_await_event();
  return complete_one(request, status, __func__);
}

int MPI_Test(MPI_Request* request, int* done, MPI_Status* status) {
  TRY(NULL, check_requests(1));
  *done = are_complete(1, request);
  return *done ? complete_one(request, status, __func__) : MPI_SUCCESS;
}

int MPI_Request_get_status(MPI_Request request, int* done, MPI_Status* status) {
  TRY(NULL, check_requests(1));
  *done = are_complete(1, &request);
  if (*done) report_status(status, is_active(request) ? request->status : empty_status(MPI_ANY_SOURCE));
  return MPI_SUCCESS;
}

int MPI_Waitall(int count, MPI_Request* requests, MPI_Status* statuses) {
  TRY(NULL, check_requests(count));
  for (int i = 0; i < count; i++) {
    while (is_pending(requests[i])) wmpi_await_event();
  }
  return complete_many(count, requests, NULL, statuses, __func__);
}

int MPI_Testall(int count, MPI_Request* requests, int* done, MPI_Status* statuses) {
  TRY(NULL, check_requests(count));
  *done = are_complete(count, requests);
  return *done ? complete_many(count, requests, NULL, statuses, __func__) : MPI_SUCCESS;
}

int MPI_Waitany(int count, MPI_Request* requests, int* index, MPI_Status* status) {
  TRY(NULL, check_requests(count));
  *index = MPI_UNDEFINED;
  const bool has_one = find_complete(count, requests, 1, index, true) == 1;
  return complete_one(has_one ? &requests[*index] : &(MPI_Request){MPI_REQUEST_NULL}, status, __func__);
}

int MPI_Testany(int count, MPI_Request* requests, int* index, int* done, MPI_Status* status) {
  TRY(NULL, check_requests(count));
  *index = MPI_UNDEFINED;
  const int found = find_complete(count, requests, 1, index, false);
  *done = found != 0;
  return *done ? complete_one(found == 1 ? &requests[*index] : &(MPI_Request){MPI_REQUEST_NULL}, status, __func__)
               : MPI_SUCCESS;
}

int MPI_Waitsome(int count, MPI_Request* requests, int* found, int indices[], MPI_Status* statuses) {
  TRY(NULL, check_requests(count));
  *found = find_complete(count, requests, count, indices, true);
  return complete_many(*found, requests, indices, statuses, __func__);
}

int MPI_Testsome(int count, MPI_Request* requests, int* found, int indices[], MPI_Status* statuses) {
  TRY(NULL, check_requests(count));
  *found = find_complete(count, requests, count, indices, false);
  return complete_many(*found, requests, indices, statuses, __func__);
}

int MPI_Start(MPI_Request* request) {
  TRY(NULL, check_requests(1));
  REQUIRE(NULL, *request != MPI_REQUEST_NULL && (*request)->is_persistent && !(*request)->is_active, MPI_ERR_REQUEST);
  TRY((*request)->envelope.comm, wmpi_start(*request));
  return MPI_SUCCESS;
}

int MPI_Startall(int count, MPI_Request* requests) {
  TRY(NULL, check_requests(count));
  int error = MPI_SUCCESS;
  for (int i = 0; i < count && error == MPI_SUCCESS; i++) error = PMPI_Start(&requests[i]);
  return error;
}

int MPI_Request_free(MPI_Request* request) {
  REQUIRE(NULL, *request != MPI_REQUEST_NULL, MPI_ERR_REQUEST);
  wmpi_free_request(*request);
  *request = MPI_REQUEST_NULL;
  return MPI_SUCCESS;
}

int MPI_Cancel(MPI_Request* request) {
  TRY(NULL, check_requests(1));
  REQUIRE(NULL, is_active(*request), MPI_ERR_REQUEST);
  if (is_pending(*request)) ((*request)->mode == MODE_RECEIVE ? wmpi_cancel_receive : wmpi_cancel_send)(*request);
  return MPI_SUCCESS;
}

int MPI_Test_cancelled(const MPI_Status* status, int* cancelled) {
  REQUIRE(NULL, status != MPI_STATUS_IGNORE, MPI_ERR_ARG);
  *cancelled = status->wmpi_cancelled;
  return MPI_SUCCESS;
}

PROFILED(MPI_Wait, MPI_Test, MPI_Request_get_status, MPI_Waitall, MPI_Testall, MPI_Waitany, MPI_Testany, MPI_Waitsome,
         MPI_Testsome, MPI_Start, MPI_Startall, MPI_Request_free, MPI_Cancel, MPI_Test_cancelled);
