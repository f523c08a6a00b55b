// Info, matched probes, generalized requests, a program's own errors, and what a datatype remembers.
#include "checks.h"

static void check_info(void) {
  MPI_Info info, copy;
  char text[MPI_MAX_INFO_KEY + 1];
  int count, found;
  MPI_Info_create(&info);
  MPI_Info_set(info, "first", "one");
  MPI_Info_set(info, "second", "two");
  MPI_Info_set(info, "second", "another");
  MPI_Info_dup(info, &copy);
  MPI_Info_free(&info);
  MPI_Info_delete(copy, "first");
  MPI_Info_get_nkeys(copy, &count);
  MPI_Info_get_nthkey(copy, 0, text);
  CHECK(count == 1 && strcmp(text, "second") == 0);
  MPI_Info_get(copy, "second", 20, text, &found);
  CHECK(found && strcmp(text, "another") == 0);
  MPI_Info_free(&copy);
}

// The receive in between cannot take the message that the probe has matched.
static void check_matched_probe(int length) {
  unsigned char *sent = make_bytes(length, rank), *received = make_bytes(length, -1);
  MPI_Request sends[2];
  MPI_Message message;
  MPI_Status status;
  int later = -1;
  MPI_Isend(sent, length, MPI_BYTE, right, 3, WORLD, &sends[0]);
  MPI_Isend(&rank, 1, MPI_INT, right, 3, WORLD, &sends[1]);
  MPI_Mprobe(left, MPI_ANY_TAG, WORLD, &message, &status);
  MPI_Recv(&later, 1, MPI_INT, left, 3, WORLD, MPI_STATUS_IGNORE);
  MPI_Mrecv(received, count_of(&status, MPI_BYTE), MPI_BYTE, &message, &status);
  MPI_Waitall(2, sends, MPI_STATUSES_IGNORE);
  CHECK(later == left && message == MPI_MESSAGE_NULL && status.MPI_TAG == 3 && holds_bytes(received, length, left));
  free(sent);
}

static int query(void* state, MPI_Status* status) {
  MPI_Status_set_cancelled(status, false);
  return MPI_Status_set_elements(status, MPI_SHORT, *(int*)state);
}

static int discard(void* state) { return *(int*)state = 0; }
static int cancel(void* state, int is_complete) { return (void)state, (void)is_complete, MPI_SUCCESS; }

static void check_generalized_request(void) {
  MPI_Request request;
  MPI_Status status;
  int state = 9, done = true;
  MPI_Grequest_start(query, discard, cancel, &state, &request);
  MPI_Test(&request, &done, &status);
  MPI_Grequest_complete(request);
  MPI_Wait(&request, &status);
  CHECK(!done && count_of(&status, MPI_SHORT) == 9 && state == 0);
}

static void check_own_errors(void) {
  int error_class, code, length;
  char text[MPI_MAX_ERROR_STRING];
  MPI_Add_error_class(&error_class);
  MPI_Add_error_code(error_class, &code);
  MPI_Add_error_string(code, "out of ink");
  MPI_Error_string(code, text, &length);
  CHECK(class_of(code) == error_class && strcmp(text, "out of ink") == 0);
}

// The second of two ranks has every other pair of 7 items.
static void check_distributed_array(void) {
  MPI_Datatype type, old;
  MPI_Type_create_darray(2, 1, 1, (int[]){7}, (int[]){MPI_DISTRIBUTE_CYCLIC}, (int[]){2}, (int[]){2}, MPI_ORDER_C,
                         MPI_SHORT, &type);
  MPI_Type_commit(&type);
  unsigned char packed[6];
  MPI_Aint position = 0;
  MPI_Pack_external("external32", (short[]){0, 1, 2, 3, 4, 5, 0x106}, 1, type, packed, sizeof packed, &position);
  CHECK(position == 6 && memcmp(packed, (unsigned char[]){0, 2, 0, 3, 1, 6}, 6) == 0);
  int integer_count, address_count, type_count, combiner, integers[8];
  MPI_Type_get_envelope(type, &integer_count, &address_count, &type_count, &combiner);
  CHECK(combiner == MPI_COMBINER_DARRAY && integer_count == 8 && address_count == 0 && type_count == 1);
  MPI_Type_get_contents(type, 8, 0, 1, integers, NULL, &old);
  CHECK(integers[3] == 7 && integers[7] == MPI_ORDER_C && old == MPI_SHORT);
  MPI_Type_free(&type);
}

void check_objects(void) {
  check_info();
  check_matched_probe(10);
  check_matched_probe(LONG_BYTES);
  check_generalized_request();
  check_own_errors();
  check_distributed_array();
}
