// Matching, order and the modes of sending. Each rank sends to its right.
#include "checks.h"

typedef int Sender(const void*, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request*);

static void pass(Sender* send, int length, bool is_posted_first) {
  unsigned char *sent = make_bytes(length, rank), *received = make_bytes(length, -1);
  MPI_Request requests[2];
  MPI_Status statuses[2];
  if (is_posted_first) {
    MPI_Irecv(received, length, MPI_BYTE, left, length, WORLD, &requests[0]);
    MPI_Barrier(WORLD);
  }
  send(sent, length, MPI_BYTE, right, length, WORLD, &requests[1]);
  if (!is_posted_first) {
    MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, statuses);
    CHECK(statuses->MPI_SOURCE == left && statuses->MPI_TAG == length && count_of(statuses, MPI_BYTE) == length);
    MPI_Irecv(received, length, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &requests[0]);
  }
  MPI_Waitall(2, requests, statuses);
  CHECK(statuses->MPI_SOURCE == left && statuses->MPI_TAG == length && count_of(statuses, MPI_BYTE) == length);
  CHECK(requests[0] == MPI_REQUEST_NULL && requests[1] == MPI_REQUEST_NULL);
  CHECK(holds_bytes(received, length, left) && holds_bytes(sent, length, rank));
}

static void check_modes(void) {
  const int room = LONG_BYTES + MPI_BSEND_OVERHEAD, lengths[] = {0, 16, 17, 257, 5000, LONG_BYTES};
  char *attached = malloc(2 * room), *detached = NULL;
  MPI_Buffer_attach(attached, 2 * room);
  for (int i = 0; i < COUNT(lengths); i++) {
    for (int is_posted_first = 0; is_posted_first < 2; is_posted_first++) {
      pass(MPI_Isend, lengths[i], is_posted_first);
      pass(MPI_Issend, lengths[i], is_posted_first);
      pass(is_posted_first ? MPI_Irsend : MPI_Ibsend, lengths[i], is_posted_first);
    }
  }
  // A buffered send completes with no receive, and its data is then the program's again.
  unsigned char* bytes = make_bytes(LONG_BYTES, rank);
  MPI_Bsend(bytes, LONG_BYTES, MPI_BYTE, right, 0, WORLD);
  memset(bytes, 0, LONG_BYTES);
  MPI_Recv(bytes, LONG_BYTES, MPI_BYTE, left, 0, WORLD, MPI_STATUS_IGNORE);
  CHECK(holds_bytes(bytes, LONG_BYTES, left));
  int detached_bytes = 0;
  MPI_Buffer_detach(&detached, &detached_bytes);
  CHECK(detached == attached && detached_bytes == 2 * room);
  free(attached);
}

static void check_that_a_synchronous_send_awaits_its_receive(void) {
  MPI_Request send;
  int done = true, value = -1;
  MPI_Issend(&rank, 1, MPI_INT, right, 0, WORLD, &send);
  MPI_Probe(left, 0, WORLD, MPI_STATUS_IGNORE);
  MPI_Barrier(WORLD);
  MPI_Test(&send, &done, MPI_STATUS_IGNORE);
  CHECK(!done);
  MPI_Barrier(WORLD);
  MPI_Recv(&value, 1, MPI_INT, left, 0, WORLD, MPI_STATUS_IGNORE);
  MPI_Wait(&send, MPI_STATUS_IGNORE);
  CHECK(value == left);
}

// Short and long messages of one tag keep their order, and a receive may pick a later one of another tag.
static void check_order(void) {
  const int lengths[] = {LONG_BYTES, 1, 300, LONG_BYTES, 0, 8}, tags[] = {1, 1, 32767, 1, 1, 32767},
            order[] = {2, 0, 1, 3, 4, 5};
  unsigned char* sent[COUNT(lengths)];
  MPI_Request sends[COUNT(lengths)];
  MPI_Status statuses[COUNT(lengths)];
  for (int i = 0; i < COUNT(lengths); i++) {
    sent[i] = make_bytes(lengths[i], i);
    MPI_Isend(sent[i], lengths[i], MPI_BYTE, right, tags[i], WORLD, &sends[i]);
  }
  for (int turn = 0; turn < COUNT(order); turn++) {
    const int i = order[turn];
    unsigned char* received = make_bytes(lengths[i], -1);
    MPI_Recv(received, lengths[i], MPI_BYTE, left, turn == 0 ? 32767 : MPI_ANY_TAG, WORLD, statuses);
    CHECK(statuses->MPI_TAG == tags[i] && holds_bytes(received, lengths[i], i));
  }
  MPI_Waitall(COUNT(lengths), sends, statuses);
  for (int i = 0; i < COUNT(lengths); i++) free(sent[i]);
}

static void check_wildcard_source(void) {
  MPI_Request send;
  MPI_Isend(&rank, 1, MPI_INT, 0, rank, WORLD, &send);
  int sum = 0;
  for (int i = 0, value = 0; rank == 0 && i < size; i++, sum += value) {
    MPI_Status status;
    MPI_Recv(&value, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &status);
    CHECK(status.MPI_SOURCE == value && status.MPI_TAG == value);
  }
  CHECK(rank != 0 || sum == size * (size - 1) / 2);
  MPI_Wait(&send, MPI_STATUS_IGNORE);
  MPI_Barrier(WORLD);
}

static void check_combined_calls(void) {
  static const char constant[] = "from read-only memory";
  char text[64] = "";
  MPI_Status status;
  MPI_Sendrecv(constant, sizeof constant, MPI_CHAR, right, 1, text, sizeof text, MPI_CHAR, left, 1, WORLD, &status);
  CHECK(strcmp(text, constant) == 0 && count_of(&status, MPI_CHAR) == sizeof constant);
  CHECK(count_of(&status, MPI_DOUBLE) == MPI_UNDEFINED);
  unsigned char* bytes = make_bytes(LONG_BYTES, rank);
  MPI_Sendrecv_replace(bytes, LONG_BYTES, MPI_BYTE, right, 2, left, 2, WORLD, &status);
  CHECK(holds_bytes(bytes, LONG_BYTES, left));
  MPI_Sendrecv(text, 1, MPI_CHAR, MPI_PROC_NULL, 0, text + 1, 1, MPI_CHAR, MPI_PROC_NULL, 0, WORLD, &status);
  CHECK(status.MPI_SOURCE == MPI_PROC_NULL && status.MPI_TAG == MPI_ANY_TAG && count_of(&status, MPI_CHAR) == 0);
  int found = true;
  MPI_Iprobe(MPI_ANY_SOURCE, 99, WORLD, &found, &status);
  CHECK(!found);
}

static void check_errors(void) {
  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
  CHECK(class_of(MPI_Send(&rank, 1, MPI_INT, size, 0, WORLD)) == MPI_ERR_RANK);
  CHECK(class_of(MPI_Send(&rank, 1, MPI_INT, 0, MPI_ANY_TAG, WORLD)) == MPI_ERR_TAG);
  CHECK(class_of(MPI_Send(&rank, -1, MPI_INT, 0, 0, WORLD)) == MPI_ERR_COUNT);
  CHECK(class_of(MPI_Send(&rank, 1, MPI_DATATYPE_NULL, 0, 0, WORLD)) == MPI_ERR_TYPE);
  CHECK(class_of(MPI_Send(NULL, 1, MPI_INT, 0, 0, WORLD)) == MPI_ERR_BUFFER);
  CHECK(class_of(MPI_Bsend(&rank, 1, MPI_INT, 0, 0, WORLD)) == MPI_ERR_BUFFER);
  CHECK(class_of(MPI_Bcast(&rank, 1, MPI_INT, size, WORLD)) == MPI_ERR_ROOT);
  for (int length = 100; length <= LONG_BYTES; length += LONG_BYTES - 100) {
    unsigned char *sent = make_bytes(length, 3), *received = make_bytes(50, 3);
    MPI_Request send;
    MPI_Isend(sent, length, MPI_BYTE, right, 0, WORLD, &send);
    if (rank % 2 == 0) MPI_Probe(left, 0, WORLD, MPI_STATUS_IGNORE);
    CHECK(class_of(MPI_Recv(received, 50, MPI_BYTE, left, 0, WORLD, MPI_STATUS_IGNORE)) == MPI_ERR_TRUNCATE);
    MPI_Wait(&send, MPI_STATUS_IGNORE);
    CHECK(holds_bytes(received, 50, 3) && holds_bytes(sent, length, 3));
  }
  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_ARE_FATAL);
}

void check_messages(void) {
  check_modes();
  check_that_a_synchronous_send_awaits_its_receive();
  check_order();
  MPI_Barrier(WORLD);
  check_wildcard_source();
  check_combined_calls();
  check_errors();
}
