// firmware_flood one|all OPERATIONS COUNT SHORTEST LONGEST
//
// Every rank starts COUNT operations on rank 0, or on every rank, without waiting. Each must take effect once, in
// order, and with the right bytes unless its event says that it failed. An operation is one of the letters given:
// p, a put; a, a put with an ack; g, a get; u, a put of which the target wants nothing.
#include "firmware_trials.h"

enum { PUTS, GETS, UNWANTED };  // portals
#define SHIFTS 64

static const char* operations;
static uint32_t count, shortest, longest;
static uint32_t* next_from;
static uint8_t* landing;
static uint8_t* fetched;
static uint32_t* fetched_from;
static uint32_t intact, failed;

static char operation_of(uint32_t source, uint32_t index) {
  return operations[scramble(source * 7919 + index) % strlen(operations)];
}

// Short ones are as likely as long ones.
static uint32_t length_of(uint32_t source, uint32_t index) {
  const uint32_t chance = scramble(source << 16 ^ index ^ 0x5bd1e995);
  return shortest + ((chance >> 4) % (longest - shortest + 1) >> chance % 2 * 7);
}

static void check_bytes(const ptl_event_t* event, const uint8_t* bytes, uint32_t owner, uint32_t index) {
  const bool is_right = has_bytes(bytes, owner, index % SHIFTS, event->mlength);
  if (event->ni_fail_type == PTL_NI_OK) {
    CHECK(is_right);
    intact++;
  } else {
    failed++;
  }
}

static void take(const ptl_event_t* event) {
  const uint32_t other = weir_rank_of_id(event->initiator);
  const uint32_t index = (uint32_t)event->match_bits;
  if (event->type == PTL_EVENT_PUT_START || event->type == PTL_EVENT_GET_START) {
    CHECK(index == next_from[other]++);
    CHECK(event->rlength == length_of(other, index));
    CHECK(event->mlength == (event->pt_index == UNWANTED ? 0 : event->rlength));
  } else if (event->type == PTL_EVENT_PUT_END) {
    check_bytes(event, landing + event->offset, other, index);
  } else if (event->type == PTL_EVENT_REPLY_END) {
    CHECK(event->mlength == length_of(weir_process->rank, index));
    check_bytes(event, fetched + event->offset, fetched_from[event->offset / (longest + 1)], index);
  } else if (event->type != PTL_EVENT_ACK) {
    CHECK(event->ni_fail_type == PTL_NI_OK);
  }
}

int main(int argc, char** argv) {
  CHECK(argc == 6);
  const uint32_t rank = weir_process->rank, ranks = weir_process->ranks;
  const bool to_all = strcmp(argv[1], "all") == 0;
  operations = argv[2];
  count = atoi(argv[3]);
  shortest = atoi(argv[4]);
  longest = atoi(argv[5]);
  const uint32_t targets = to_all ? ranks : rank != 0;
  const uint32_t sources = to_all ? ranks : rank == 0 ? ranks - 1 : 0;

  open_portals(2 * count * (targets + sources) + 2);
  uint8_t* own = make_bytes(longest + SHIFTS);
  const ptl_handle_md_t source = bind_bytes(own, longest + SHIFTS, PTL_MD_EVENT_START_DISABLE);
  ptl_handle_md_t sink = PTL_INVALID_HANDLE;
  if (strchr(operations, 'g') != NULL) {
    fetched = malloc(targets * count * (longest + 1) + 1);
    fetched_from = malloc(targets * count * sizeof *fetched_from + 1);
    sink = bind_bytes(fetched, targets * count * (longest + 1), PTL_MD_EVENT_START_DISABLE);
  }
  if (sources != 0) {
    next_from = calloc(ranks, sizeof *next_from);
    landing = malloc(sources * count * longest + 1);
    expose(PUTS, landing, sources * count * longest, PTL_MD_OP_PUT);
    expose(GETS, own, longest + SHIFTS, PTL_MD_OP_GET | PTL_MD_MANAGE_REMOTE);
    expose(UNWANTED, landing, 0, PTL_MD_OP_PUT | PTL_MD_TRUNCATE);
  }
  weir_job_barrier();

  const uint64_t start = weir_time_ns();
  uint32_t events = 2 * sources * count;
  for (uint32_t index = 0, slot = 0; index < count; index++) {
    const char operation = operation_of(rank, index);
    const uint32_t length = length_of(rank, index);
    for (uint32_t target = 0; target < targets; target++, slot++) {
      const ptl_process_id_t id = weir_id_of_rank(target);
      events += operation == 'a' ? 2 : 1;
      if (operation == 'g') {
        fetched_from[slot] = target;
        OK(PtlGetRegion(sink, slot * (longest + 1), length, id, GETS, 0, index, index % SHIFTS));
      } else {
        OK(PtlPutRegion(source, index % SHIFTS, length, operation == 'a' ? PTL_ACK_REQ : PTL_NO_ACK_REQ, id,
                        operation == 'u' ? UNWANTED : PUTS, 0, index, 0, 0));
      }
    }
  }
  ptl_event_t event;
  for (; events != 0; events--) {
    OK(PtlEQWait(eq, &event));
    take(&event);
  }
  if (rank == 0) add_to_metric("flood_ns", weir_time_ns() - start);
  weir_job_barrier();
  CHECK(PtlEQGet(eq, &event) == PTL_EQ_EMPTY);
  if (rank == 0) add_to_metric("match_entries", limits.max_mes);
  add_to_metric("intact", intact);
  add_to_metric("failed", failed);
  return 0;
}
