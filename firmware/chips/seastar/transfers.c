// NIC mode: joins the Portals core to the sending and receiving of messages, and to host memory.
#include "firmware.h"

// What each pending structure has in the kernel's memory.
struct host_part {
  struct portals_header header;
  uint8_t swap[PORTALS_SWAP_BYTES];
  struct portals_piece pieces[PORTALS_IOVECS];
} __attribute__((aligned(64)));

_Static_assert(POOL_PENDINGS * sizeof(struct host_part) <= sizeof((struct seastar_kernel_memory*)0)->firmware, "fit");

#define IN_HOST_PART(pending, member)                                                                               \
  (kernel_memory + offsetof(struct seastar_kernel_memory, firmware) + (pending)->index * sizeof(struct host_part) + \
   offsetof(struct host_part, member))

void portals_write_words(uint32_t address, const uint32_t* words, unsigned count) {
  write_host(address, words, 4 * count);
}
void portals_write_bytes(uint32_t address, const void* data, uint32_t length) { write_host(address, data, length); }
void portals_read_bytes(uint32_t address, void* data, uint32_t length) { read_host(address, data, length); }

uint32_t portals_swap_buffer(const struct portals_transfer* transfer) {
  return IN_HOST_PART((const struct pending*)transfer, swap);
}

static OUT_OF_LINE void list_pieces(struct pending* pending) {
  struct portals_piece pieces[PORTALS_IOVECS];
  pending->buffer.pieces = portals_pieces(pending->client->ni, &pending->transfer, pieces);
  pending->buffer.address = IN_HOST_PART(pending, pieces);
  write_host(pending->buffer.address, pieces, pending->buffer.pieces * sizeof *pieces);
}

static void find_buffer(struct pending* pending) {
  const struct portals_transfer* transfer = &pending->transfer;
  pending->buffer = (struct seastar_buffer){transfer->address, transfer->length, 0};
  if (transfer->scattered && transfer->length != 0) list_pieces(pending);
}

void transfer_send(struct pending* send) {
  send->header = IN_HOST_PART(send, header);
  send->header_bytes = sizeof send->transfer.header;
  write_host(send->header, &send->transfer.header, sizeof send->transfer.header);
  find_buffer(send);
  send_classify(send, send->transfer.header.operation);
  send_start(send);
}

void transfer_sent(struct pending* send) {
  if (send->transfer.header.operation >= PORTALS_OP_FIRMWARE) {
    collective_sent(send);
  } else {
    portals_sent(send->client->ni, &send->transfer, send->status == SEASTAR_OK);
  }
  client_free_pending(send);
}

void transfer_received(struct pending* receive, bool intact) {
  if (portals_deposited(receive->client->ni, &receive->transfer, intact)) {
    transfer_send(receive);
  } else {
    client_free_pending(receive);
  }
}

static OUT_OF_LINE void scatter_inline(const struct client* client, const struct portals_transfer* transfer,
                                       const uint8_t* payload) {
  struct portals_piece pieces[PORTALS_IOVECS];
  const unsigned count = portals_pieces(client->ni, transfer, pieces);
  for (unsigned i = 0; i < count; payload += pieces[i++].length)
    write_host(pieces[i].address, payload, pieces[i].length);
}

static void copy_header(const struct weir_seastar_header* arrival, struct portals_transfer* transfer) {
  transfer->header = *(const struct portals_header*)arrival->bytes;
  transfer->header.source.nid = arrival->source;
}

static void match(const struct client* client, const struct weir_seastar_header* arrival,
                  struct portals_transfer* transfer) {
  copy_header(arrival, transfer);
  portals_match(client->ni, transfer);
}

static void deposit_inline(const struct client* client, const struct weir_seastar_header* arrival,
                           const struct portals_transfer* transfer) {
  const uint8_t* payload = arrival->bytes + sizeof transfer->header;
  if (transfer->length == 0) return;
  if (transfer->scattered) {
    scatter_inline(client, transfer, payload);
  } else {
    write_host(transfer->address, payload, transfer->length);
  }
}

static uint32_t take_with_pending(struct client* client, const struct weir_seastar_header* arrival, uint32_t spare) {
  struct pending* receive = client_take_pending(client, spare);
  if (receive == NULL) return VERDICT(NACK);
  responses_owed += portals_gets_answer(arrival->bytes[offsetof(struct portals_header, operation)]);
  match(client, arrival, &receive->transfer);
  if (arrival->stream != WEIR_SEASTAR_NO_BODY) {
    find_buffer(receive);
    receive_body(arrival->stream, receive);
  } else if (label_kind(arrival->label) == OFFER && receive->transfer.length != 0) {
    find_buffer(receive);
    return rendezvous_promise(receive);
  } else {
    deposit_inline(client, arrival, &receive->transfer);
    transfer_received(receive, true);
  }
  return VERDICT(ACK);
}

// A request is declined, since its initiator holds a record until it has an answer.
OUT_OF_LINE uint32_t transfer_turn_away(const struct weir_seastar_header* arrival) {
  static struct client nobody;
  if (portals_gets_answer(arrival->bytes[offsetof(struct portals_header, operation)])) {
    struct pending* send = client_take_pending(&nobody, LEFT_BY_REQUESTS);
    if (send == NULL) return VERDICT(NACK);
    responses_owed++;
    copy_header(arrival, &send->transfer);
    portals_decline(&send->transfer);
    transfer_send(send);
  }
  receive_discard(arrival->stream);
  return VERDICT(ACK);
}

uint32_t transfer_take_message(struct client* client, const struct weir_seastar_header* arrival) {
  const uint32_t operation = arrival->bytes[offsetof(struct portals_header, operation)];
  if (operation >= PORTALS_OP_FIRMWARE) {
    collective_take_message(client, (const struct portals_header*)arrival->bytes);
  } else if (client->closing) {
    return transfer_turn_away(arrival);
  } else if (portals_gets_answer(operation) || label_kind(arrival->label) == OFFER) {
    return take_with_pending(client, arrival, LEFT_BY_REQUESTS);
  } else if (arrival->stream != WEIR_SEASTAR_NO_BODY) {
    return take_with_pending(client, arrival, 0);
  } else {
    // It is over at once, and so needs nothing that can run out.
    static struct pending brief;
    match(client, arrival, &brief.transfer);
    deposit_inline(client, arrival, &brief.transfer);
    portals_deposited(client->ni, &brief.transfer, true);
  }
  return VERDICT(ACK);
}
