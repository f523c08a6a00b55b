// The host's side of the queue pairs: its descriptors, its data and their completion.
#include "nic.h"

_Static_assert(sizeof(struct work) <= RECORD_BYTES, "nic.h");

// The last transfer's sum is fetched only when it must be, so that other work overlaps the transfer.
static struct work* summed;
static bool began_at_odd_byte;

static void collect_checksum(void) {
  if (summed == NULL) return;
  const uint32_t sum = summed->checksum + (NIC(CHECKSUM) << (began_at_odd_byte ? 8 : 0));
  summed->checksum = (sum & 0xffff) + (sum >> 16);
  summed = NULL;
}

void take_work(void) {
  struct work* work = record_take();
  for (int i = 0; i < 4; i++) work->header.words[i] = NIC_WORD(WORK, i);
  const uint32_t operation = NIC_WORD(WORK, offsetof(struct weir_work, operation) / 4);
  work->buffer = NIC_WORD(WORK, offsetof(struct weir_work, buffer) / 4);
  work->length = NIC_WORD(WORK, offsetof(struct weir_work, length) / 4);
  work->descriptor = NIC(WORK_TAKE);
  work->next = NULL;
  work->moved = work->checksum = work->credit = 0;
  if (operation == WEIR_WORK_SEND) return post_send(work);
  operation == WEIR_WORK_RECEIVE ? post_receive(work) : cancel_receive(work);
}

static void prepare_move(struct work* work, uint32_t count) {
  collect_checksum();
  NIC(HOST_ADDRESS) = work->buffer + work->moved;
  NIC(HOST_LENGTH) = count;
  summed = work;
  began_at_odd_byte = work->moved & 1;
  work->moved += count;
}

void move_from_host(struct work* work, uint32_t to, uint32_t count) {
  if (count == 0) return;
  prepare_move(work, count);
  NIC(FROM_HOST) = to;
}

void move_to_host(struct work* work, uint32_t from, uint32_t count) {
  if (count == 0) return;
  prepare_move(work, count);
  NIC(TO_HOST) = from;
}

void complete(struct work* work, weir_node source, uint32_t status) {
  if (summed == work) collect_checksum();
  NIC_WORD(OUTCOME, 0) = work->moved;
  NIC_WORD(OUTCOME, 1) = source | (work->checksum + (work->checksum >> 16)) << 16;
  NIC_WORD(OUTCOME, 2) = status;
  NIC(COMPLETE) = work->descriptor;
  record_give(work);
}
