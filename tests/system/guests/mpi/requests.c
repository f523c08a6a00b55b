// The ways to complete, repeat, cancel and free requests.
#include "checks.h"

enum { MESSAGES = 4 };

enum way { WAIT_ANY, TEST_ANY, WAIT_SOME, TEST_SOME, TEST_ALL, WAYS };

// Returns how many it completed, with their indices and statuses.
static int complete(enum way way, MPI_Request requests[], int indices[], MPI_Status statuses[]) {
  int count = 1;
  if (way == WAIT_ANY) MPI_Waitany(MESSAGES, requests, indices, statuses);
  if (way == TEST_ANY) MPI_Testany(MESSAGES, requests, indices, &count, statuses);
  if (way == WAIT_SOME) MPI_Waitsome(MESSAGES, requests, &count, indices, statuses);
  if (way == TEST_SOME) MPI_Testsome(MESSAGES, requests, &count, indices, statuses);
  if (way != TEST_ALL) return count;
  MPI_Testall(MESSAGES, requests, &count, statuses);
  for (int i = 0; i < MESSAGES; i++) indices[i] = i;
  return count ? MESSAGES : 0;
}

static void check_completion(enum way way) {
  MPI_Request requests[MESSAGES];
  MPI_Status statuses[MESSAGES];
  int values[MESSAGES], indices[MESSAGES];
  for (int i = 0; i < MESSAGES; i++) MPI_Irecv(&values[i], 1, MPI_INT, left, i, WORLD, &requests[i]);
  if (way != WAIT_ANY && way != WAIT_SOME) CHECK(complete(way, requests, indices, statuses) == 0);
  MPI_Barrier(WORLD);
  for (int i = MESSAGES - 1; i >= 0; i--) MPI_Ssend(&(int){10 * i}, 1, MPI_INT, right, i, WORLD);
  for (int seen = 0; seen != (1 << MESSAGES) - 1;) {
    for (int count = complete(way, requests, indices, statuses); count-- > 0;) {
      const int i = indices[count];
      CHECK(!(seen >> i & 1) && statuses[count].MPI_TAG == i && values[i] == 10 * i && requests[i] == MPI_REQUEST_NULL);
      seen |= 1 << i;
    }
  }
  const int count = complete(way, requests, indices, statuses);
  if (way == WAIT_SOME || way == TEST_SOME) CHECK(count == MPI_UNDEFINED);
  if (way == WAIT_ANY || way == TEST_ANY)
    CHECK(count == 1 && indices[0] == MPI_UNDEFINED && statuses->MPI_TAG == MPI_ANY_TAG);
}

static void check_persistent(void) {
  char attached[3 * (sizeof(int) + MPI_BSEND_OVERHEAD)];
  MPI_Buffer_attach(attached, sizeof attached);
  int sent = 0, received[MESSAGES];
  MPI_Request requests[2 * MESSAGES];
  MPI_Status statuses[2 * MESSAGES];
  for (int i = 0; i < MESSAGES; i++) MPI_Recv_init(&received[i], 1, MPI_INT, left, i, WORLD, &requests[i]);
  MPI_Send_init(&sent, 1, MPI_INT, right, 0, WORLD, &requests[MESSAGES]);
  MPI_Ssend_init(&sent, 1, MPI_INT, right, 1, WORLD, &requests[MESSAGES + 1]);
  MPI_Rsend_init(&sent, 1, MPI_INT, right, 2, WORLD, &requests[MESSAGES + 2]);
  MPI_Bsend_init(&sent, 1, MPI_INT, right, 3, WORLD, &requests[MESSAGES + 3]);
  for (int round = 0; round < 3; round++) {
    sent = round * size + rank;
    MPI_Startall(MESSAGES, requests);
    MPI_Barrier(WORLD);
    for (int i = MESSAGES; i < 2 * MESSAGES; i++) MPI_Start(&requests[i]);
    MPI_Waitall(2 * MESSAGES, requests, statuses);
    for (int i = 0; i < MESSAGES; i++) CHECK(received[i] == round * size + left && requests[i] != MPI_REQUEST_NULL);
  }
  MPI_Wait(requests, statuses);
  CHECK(statuses->MPI_SOURCE == MPI_ANY_SOURCE && count_of(statuses, MPI_INT) == 0);
  for (int i = 0; i < 2 * MESSAGES; i++) MPI_Request_free(&requests[i]);
  MPI_Buffer_detach(&(void*){NULL}, &sent);
}

static bool cancel(MPI_Request request) {
  MPI_Status status;
  int cancelled = -1;
  MPI_Cancel(&request);
  MPI_Wait(&request, &status);
  MPI_Test_cancelled(&status, &cancelled);
  return cancelled;
}

static void check_cancel(void) {
  int unused = -1, value = -1;
  MPI_Request request;
  MPI_Irecv(&unused, 1, MPI_INT, left, 5, WORLD, &request);
  CHECK(cancel(request));
  MPI_Irecv(&value, 1, MPI_INT, left, 5, WORLD, &request);
  MPI_Barrier(WORLD);
  MPI_Ssend(&rank, 1, MPI_INT, right, 5, WORLD);
  MPI_Barrier(WORLD);
  CHECK(!cancel(request) && value == left && unused == -1);
#ifndef MPICH  // whose present device cannot cancel a send
  MPI_Issend(&rank, 1, MPI_INT, right, 6, WORLD, &request);
  CHECK(cancel(request));
  MPI_Barrier(WORLD);
  MPI_Iprobe(left, 6, WORLD, &value, MPI_STATUS_IGNORE);
  CHECK(!value);
#endif
}

static void check_freed_send(void) {
  unsigned char *sent = make_bytes(LONG_BYTES, rank), *received = make_bytes(LONG_BYTES, -1);
  MPI_Request request;
  MPI_Isend(sent, LONG_BYTES, MPI_BYTE, right, 0, WORLD, &request);
  MPI_Request_free(&request);
  MPI_Recv(received, LONG_BYTES, MPI_BYTE, left, 0, WORLD, MPI_STATUS_IGNORE);
  MPI_Barrier(WORLD);
  CHECK(request == MPI_REQUEST_NULL && holds_bytes(received, LONG_BYTES, left) && holds_bytes(sent, LONG_BYTES, rank));
}

static void check_error_in_status(void) {
  int sent[2] = {1, 2}, received[2];
  MPI_Request requests[2];
  MPI_Status statuses[2];
  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
  for (int i = 0; i < 2; i++) MPI_Irecv(&received[i], 1, MPI_INT, left, i, WORLD, &requests[i]);
  for (int i = 0; i < 2; i++) MPI_Send(sent, i + 1, MPI_INT, right, i, WORLD);
  CHECK(class_of(MPI_Waitall(2, requests, statuses)) == MPI_ERR_IN_STATUS);
  CHECK(statuses[0].MPI_ERROR == MPI_SUCCESS && class_of(statuses[1].MPI_ERROR) == MPI_ERR_TRUNCATE);
  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_ARE_FATAL);
}

void check_requests(void) {
  for (enum way way = 0; way < WAYS; way++) check_completion(way);
  check_persistent();
  check_cancel();
  check_freed_send();
  check_error_in_status();
}
