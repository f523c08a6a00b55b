// Takes the library to its limits, or makes a mistake. Rank 1 sends to rank 0.
#include <mpi.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD

static int rank;

static int expect(int value, int wanted) {
  if (value != wanted) printf("got %d in place of %d\n", value, wanted);
  return value != wanted;
}

// Each round's messages come while the receiver sleeps, and one message stays unreceived through all rounds.
static int flood(int messages, int bytes, int rounds) {
  int *data = calloc(1, bytes + sizeof(int)), wrong = 0, old = 77;
  const int last = bytes / (int)sizeof(int) - 1;
  if (rank == 1) MPI_Send(&old, 1, MPI_INT, 0, 1, WORLD);
  for (int round = 0; round < rounds; round++) {
    MPI_Barrier(WORLD);
    if (rank == 0) sleep(1);
    for (int i = 0; i < messages; i++) {
      data[0] = data[last] = rank == 1 ? round + i : -1;
      if (rank == 1) MPI_Send(data, bytes, MPI_BYTE, 0, 0, WORLD);
      if (rank == 0) MPI_Recv(data, bytes, MPI_BYTE, 1, 0, WORLD, MPI_STATUS_IGNORE);
      wrong |= expect(data[0], round + i) | expect(data[last], round + i);
    }
  }
  if (rank == 0) MPI_Recv(data, 1, MPI_INT, 1, 1, WORLD, MPI_STATUS_IGNORE);
  wrong |= rank == 0 && expect(data[0], old);
  free(data);
  return wrong;
}

// The last receive is cancelled.
static int post(int receives) {
  int *values = calloc(receives + 1, sizeof(int)), wrong = 0;
  MPI_Request* requests = calloc(receives + 1, sizeof(MPI_Request));
  for (int i = 0; rank == 0 && i <= receives; i++)
    MPI_Irecv(&values[i], 1, MPI_INT, 1, MPI_ANY_TAG, WORLD, &requests[i]);
  if (rank == 0) MPI_Cancel(&requests[receives]);
  // A barrier's receive would wait behind the others, and so shows that the library still matches it.
  MPI_Barrier(WORLD);
  for (int i = 0; rank == 1 && i < receives; i++) (i % 100 == 0 ? MPI_Ssend : MPI_Send)(&i, 1, MPI_INT, 0, i, WORLD);
  MPI_Waitall(receives + 1, requests, MPI_STATUSES_IGNORE);
  for (int i = 0; rank == 0 && i < receives; i++) wrong |= expect(values[i], i);
  free(values);
  free(requests);
  return wrong;
}

static int run_ahead(int calls, int bytes) {
  char* data = calloc(1, bytes);
  if (rank == 0) sleep(1);
  for (int i = 0; i < calls; i++) MPI_Bcast(data, bytes, MPI_BYTE, 1, WORLD);
  free(data);
  return 0;
}

// Rank 0 takes all of one rank's messages before any of the next one's.
static int collect(int messages, int bytes) {
  int *data = calloc(1, bytes), wrong = 0, size = 0;
  MPI_Comm_size(WORLD, &size);
  for (int from = 1; from < size; from++) {
    for (int i = 0; i < messages; i++) {
      data[0] = rank == from ? i : -1;
      if (rank == from) MPI_Send(data, bytes, MPI_BYTE, 0, 0, WORLD);
      if (rank == 0) MPI_Recv(data, bytes, MPI_BYTE, from, 0, WORLD, MPI_STATUS_IGNORE);
      wrong |= rank == 0 && expect(data[0], i);
    }
  }
  free(data);
  return wrong;
}

// The sender needs new credit from a rank that is already in the barrier.
static int send_into_barrier(int messages) {
  int *values = calloc(messages, sizeof(int)), wrong = 0;
  MPI_Request* requests = calloc(messages, sizeof(MPI_Request));
  for (int i = 0; rank == 0 && i < messages; i++) MPI_Irecv(&values[i], 1, MPI_INT, 1, 0, WORLD, &requests[i]);
  if (rank == 1) usleep(10000);
  for (int i = 0; rank == 1 && i < messages; i++) MPI_Send(&i, 1, MPI_INT, 0, 0, WORLD);
  MPI_Barrier(WORLD);
  MPI_Waitall(messages, requests, MPI_STATUSES_IGNORE);
  for (int i = 0; rank == 0 && i < messages; i++) wrong |= expect(values[i], i);
  free(values);
  free(requests);
  return wrong;
}

static MPI_Comm comms[3];

// Each rank starts its threads in another order, so none may keep the others out while it waits.
static void* converse(void* comm) {
  const int number = (int)((MPI_Comm*)comm - comms);
  MPI_Comm own;
  MPI_Comm_dup(comms[number], &own);
  int sum = number + rank;
  for (int round = 0; round < 5; round++) MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, own);
  MPI_Comm_free(&own);
  return expect(sum, (2 * number + 1) * 16) ? comm : NULL;
}

static void* cancel_later(void* request) {
  sleep(10);
  MPI_Cancel(request);
  return NULL;
}

// No message ends the wait, and it would take minutes to simulate if it spun.
static int wait_for_other_thread(void) {
  MPI_Request request;
  MPI_Status status;
  pthread_t thread;
  int is_cancelled = false;
  MPI_Irecv(NULL, 0, MPI_INT, 0, 9, WORLD, &request);
  pthread_create(&thread, NULL, cancel_later, &request);
  MPI_Wait(&request, &status);
  pthread_join(thread, NULL);
  MPI_Test_cancelled(&status, &is_cancelled);
  return expect(is_cancelled, true);
}

static int run_threads(void) {
  pthread_t threads[3];
  int wrong = 0;
  for (int i = 0; i < 3; i++) MPI_Comm_dup(WORLD, &comms[i]);
  for (int i = 0; i < 3; i++) {
    pthread_create(&threads[i], NULL, converse, &comms[(i + rank) % 3]);
    usleep(100);
  }
  for (int i = 0; i < 3; i++) {
    void* failure = NULL;
    pthread_join(threads[i], &failure);
    wrong |= failure != NULL;
  }
  return wrong;
}

static void send_to_the_dead(void) {
  int error_class = 0;
  sleep(1);
  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
  MPI_Error_class(MPI_Send(&rank, 1, MPI_INT, 1, 0, WORLD), &error_class);
  exit(expect(error_class, MPI_ERR_OTHER));
}

int main(int argc, char** argv) {
  if (strcmp(argv[1], "early") == 0) MPI_Barrier(WORLD);
  const bool has_threads = strcmp(argv[1], "threads") == 0;
  MPI_Init_thread(&argc, &argv, has_threads ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &(int){0});
  MPI_Comm_rank(WORLD, &rank);
  int numbers[3] = {0}, result = 0;
  for (int i = 2; i < argc && i < 5; i++) numbers[i - 2] = atoi(argv[i]);
  if (strcmp(argv[1], "flood") == 0) result = flood(numbers[0], numbers[1], numbers[2]);
  if (strcmp(argv[1], "collect") == 0) result = collect(numbers[0], numbers[1]);
  if (strcmp(argv[1], "into_barrier") == 0) result = send_into_barrier(numbers[0]);
  if (has_threads) result = run_threads() | wait_for_other_thread();
  if (strcmp(argv[1], "post") == 0) result = post(numbers[0]);
  if (strcmp(argv[1], "run_ahead") == 0) result = run_ahead(numbers[0], numbers[1]);
  if (strcmp(argv[1], "deadlock") == 0) MPI_Recv(numbers, 1, MPI_INT, 1 - rank, 0, WORLD, MPI_STATUS_IGNORE);
  if (strcmp(argv[1], "returned") == 0) rank == 0 ? send_to_the_dead() : (void)sleep(1);
  if (rank == 1) {
    if (strcmp(argv[1], "bad_rank") == 0) MPI_Send(numbers, 1, MPI_INT, 2, 0, WORLD);
    if (strcmp(argv[1], "abort") == 0) MPI_Abort(WORLD, 0);
    if (strcmp(argv[1], "crash") == 0) *(volatile int*)(size_t)(numbers[0] + 4) = 1;
    if (strcmp(argv[1], "return") == 0) result = 7;
  }
  MPI_Finalize();
  return result;
}
