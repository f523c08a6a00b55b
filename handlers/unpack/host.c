// host0 sends a packed message. host1 has it unpacked, and then checks every byte of its buffer.
#include <stdio.h>
#include <string.h>

#include "../common/job.h"
#include "protocol.h"

enum { GAP = 0xff, MARGIN = 128 };

static uint8_t* target;

// Never GAP.
static uint8_t packed_byte(uint32_t offset) {
  const uint32_t mixed = offset * 0x9e3779b1U;
  return (uint8_t)(((mixed ^ mixed >> 15) * 0x85ebca6bU >> 16) * GAP >> 16);
}

static void send_packed(uint32_t size, weir_node receiver) {
  uint8_t* packed = job_allocate(size);
  for (uint32_t at = 0; at < size; at++) packed[at] = packed_byte(at);
  weir_receive(receiver, NOTICE_QUEUE, NULL, 0);
  weir_send(receiver, NOTICE_QUEUE, NULL, 0);
  weir_receive(receiver, NOTICE_QUEUE, NULL, 0);
  weir_send(receiver, DATA_QUEUE, packed, size);
}

// Once both are ready, the time runs from asking for the message.
static void ask_for_message(weir_node sender) {
  weir_send(sender, NOTICE_QUEUE, NULL, 0);
  weir_receive(sender, NOTICE_QUEUE, NULL, 0);
  weir_measure_begin();
  weir_send(sender, NOTICE_QUEUE, NULL, 0);
}

static void copy_to_target(uint32_t to, const uint8_t* from, uint32_t bytes) { memcpy(target + to, from, bytes); }

// Each of these two returns the message's length.
static uint32_t unpack_on_host(struct datatype type, weir_node sender) {
  uint8_t* packed = job_allocate(type.size);
  struct weir_request receive;
  weir_receive_start(&receive, sender, DATA_QUEUE, packed, type.size);
  ask_for_message(sender);
  const uint32_t length = weir_wait(&receive).length;
  unpack(type, 0, packed, length, copy_to_target);
  return length;
}

static uint32_t unpack_on_nic(struct datatype type, uint32_t extent, weir_node sender) {
  job_handler(weir_self(), "unpack_payload");  // waits for the NIC's cores to boot
  weir_register_memory(DATATYPE_REGION, &type, sizeof type, WEIR_MAY_READ);
  weir_register_memory(TARGET_REGION, target, extent, WEIR_MAY_WRITE);
  uint32_t length = 0;
  struct weir_request notice;
  weir_receive_start(&notice, weir_self(), NOTICE_QUEUE, &length, sizeof length);
  ask_for_message(sender);
  weir_wait(&notice);
  return length;
}

static void expect_byte(int64_t at, uint8_t expected) {
  if (target[at] == expected) return;
  fprintf(stderr, "byte %lld is %u, not %u: ", (long long)at, target[at], expected);
  weir_fail(expected == GAP ? "a gap was written" : "the data is wrong");
}

// Goes through the buffer, and not through the message as unpack() does.
static void check_target(struct datatype type, uint32_t extent) {
  for (int at = -MARGIN; at < 0; at++) expect_byte(at, GAP);
  for (uint32_t at = 0, within = 0, offset = 0; at < extent + MARGIN; at++) {
    expect_byte(at, within < type.block && offset < type.size ? packed_byte(offset++) : GAP);
    if (++within == type.stride) within = 0;
  }
  weir_metric("checked_bytes", extent);
}

static void receive_unpacked(const struct job* job, struct datatype type, weir_node sender) {
  if (type.stride == 0) type.stride = 2 * type.block;
  if (type.stride < type.block) job_refuse("the stride must be at least as long as a block");
  const uint64_t extent = (uint64_t)((type.size - 1) / type.block) * type.stride + (type.size - 1) % type.block + 1;
  target = (uint8_t*)memset(job_allocate(extent + 2 * MARGIN), GAP, extent + 2 * MARGIN) + MARGIN;

  const bool is_active = strcmp(job_text(job, "mode"), "active") == 0;
  const uint32_t length = is_active ? unpack_on_nic(type, extent, sender) : unpack_on_host(type, sender);
  weir_measure_end();
  if (length != type.size) weir_fail("the message has the wrong length");
  check_target(type, extent);
}

int main(int argc, char** argv) {
  (void)argc;
  const struct job job = {.args = argv + 1};
  const struct datatype type = {job_number(&job, "size"), job_number(&job, "block"), job_number(&job, "stride")};
  const weir_node sender = weir_node_named("host0");
  weir_set_reliable(true);
  if (weir_self() == sender) {
    send_packed(type.size, weir_node_named("host1"));
  } else {
    receive_unpacked(&job, type, sender);
  }
  return 0;
}
