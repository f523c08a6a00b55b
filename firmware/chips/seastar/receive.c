// The receiver's half of flow control: which messages are taken, and how each is answered.
//
// Sequence numbers are looked at only after a drop. From then on, that source's requests are dropped too, until the
// first comes again.
#include <stdio.h>

#include "firmware.h"

static uint32_t dropping;  // the count of the bits in `dropped_sources`
static uint32_t pressure;  // NACKs less ACKs

uint32_t responses_owed;

static void program_stream(uint32_t stream, uint32_t tag, const struct seastar_buffer* buffer) {
  struct weir_seastar_receive command;
  command.stream = stream;
  command.skip = 0;
  command.tag = tag;
  command.dma.count = 0;
  dma_add(&command.dma, buffer);
  chip_command(&CHIP(RECEIVE), &command);
}

void receive_body(uint32_t stream, const struct pending* receive) {
  program_stream(stream, receive->index + 1U, &receive->buffer);
}

void receive_discard(uint32_t stream) {
  if (stream < WEIR_SEASTAR_NO_STREAM) program_stream(stream, 0, &(struct seastar_buffer){0});
}

// A NACK leaves the body to the caller.
static uint32_t deliver(const struct weir_seastar_header* arrival) {
  if (arrival->stream == WEIR_SEASTAR_NO_STREAM) {
    figures.streams_exhausted++;
    return VERDICT(NACK);
  }
  if (arrival->status != WEIR_SEASTAR_OK) {
    figures.crc_errors++;
    return VERDICT(NACK);
  }
  if (label_kind(arrival->label) == BODY) return rendezvous_take_body(arrival);
  struct client* client = client_find(arrival->bytes[offsetof(struct portals_header, pid)]);
  const uint32_t verdict = client != NULL ? transfer_take_message(client, arrival) : kernel_take_message(arrival);
  figures.messages_received += label_kind(verdict) < NACK;
  return verdict;
}

// Flow control promises order, which it cannot keep once a message is gone that its sender no longer has.
static OUT_OF_LINE void lose(const struct weir_seastar_header* arrival) {
  if (HAS_OPTION(FLOW_CONTROL) && arrival->status != WEIR_SEASTAR_OK)
    weir_fail("SeaStar firmware: a message failed its CRC, and with implicit_acks it cannot be sent again");
  receive_discard(arrival->stream);
  if (figures.lost_messages++ != 0) return;
  fputs("SeaStar firmware: a message that flow control does not cover is lost: ", stderr);
  if (kernel_memory == 0) {
    fputs("its target has not booted\n", stderr);
  } else {
    fputs(arrival->status != WEIR_SEASTAR_OK ? "its CRC failed\n" : "its target has no room for it\n", stderr);
  }
}

static uint32_t deliver_in_order(const struct weir_seastar_header* arrival) {
  const uint16_t source = arrival->source;
  const uint16_t sequence = label_sequence(arrival->label);
  if (dropping != 0 && has_bit(dropped_sources, source)) {
    if (sequence != sequences[source].dropped && sequence != RESERVED_SEQUENCE) return VERDICT(NACK_OUT_OF_ORDER);
    clear_bit(dropped_sources, source);
    dropping--;
  }
  const uint32_t verdict = deliver(arrival);
  if (label_kind(verdict) >= NACK) {
    set_bit(dropped_sources, source);
    dropping++;
    sequences[source].dropped = sequence;
  }
  return verdict;
}

static uint32_t judge(const struct weir_seastar_header* arrival, bool unordered) {
  if (kernel_memory == 0) return VERDICT(PREBOOT_ACK);
  uint32_t verdict = unordered ? deliver(arrival) : deliver_in_order(arrival);
  const uint32_t kind = label_kind(verdict);
  if (kind == NACK) {
    pressure += pressure < LABEL_MOST_DETAIL;
    verdict = make_label(NACK, pressure, 0);
  } else if (kind < NACK) {
    pressure -= pressure > 0;
  }
  if (kind == ACK && !has_bit(known_sources, arrival->source)) {
    set_bit(known_sources, arrival->source);
    verdict = VERDICT(FIRST_POSTBOOT_ACK);
  }
  return verdict;
}

void receive_header(void) {
  static struct weir_seastar_header arrival __attribute__((aligned(8)));
  chip_command(&CHIP(TAKE_HEADER), &arrival);
  if (arrival.channel == WEIR_SEASTAR_CONTROL_CHANNEL) {
    answer_take(arrival.source, arrival.label);
  } else if (arrival.label & LABEL_WANTS_NO_ANSWER) {
    if (kernel_memory == 0 || label_kind(deliver(&arrival)) >= NACK) lose(&arrival);
  } else {
    const bool unordered = is_unordered(label_kind(arrival.label));
    const uint32_t verdict = judge(&arrival, unordered);
    send_control(arrival.source, verdict | (unordered ? LABEL_UNORDERED : 0) | label_sequence(arrival.label));
    if (label_kind(verdict) >= PREBOOT_ACK) receive_discard(arrival.stream);
  }
}
