// Cuts the host's sends into packets. Sends take turns, so one that waits for a stream's credit holds up no other,
// but those that go to one queue or one disk keep their order.
#include "table.h"

enum { WAYS_OUT = 8 };  // the lanes of the wire, and then those to this node, as in WEIR_NIC_EVENTS
_Static_assert(WEIR_NIC_SELF_ROOM == WEIR_NIC_WIRE_ROOM << WAYS_OUT / 2, "<weir/abi/nic.h>");

// For each way out, the sends that are first in their lines and need nothing but room.
static struct turns {
  struct work* first;
  struct work* last;
} turns[WAYS_OUT];
static uint32_t room_wanted;  // the events of the ways that have any
static uint32_t last_way;

// One is filled from the host while the other goes out.
static uint32_t slots[2];
static uint32_t packets_sent;

void send_init(void) {
  for (int i = 0; i < 2; i++) slots[i] = slot_take();
}

// The reader of a stream orders its senders, by where it gives credit. So each such send has a line of its own.
static struct key stream_key(weir_node reader, const union header* header) {
  return key_of(KEY_SENDS_TO_STREAM, reader, header->fields.serial, header->words[3], header->fields.address);
}

static inline struct key sends_key(const struct work* send) {
  const struct weir_header* header = &send->header.fields;
  if (header->kind == WEIR_KIND_STREAM) return stream_key(header->destination, &send->header);
  if (header->kind == WEIR_KIND_MESSAGE) return key_of(KEY_SENDS_TO_QUEUE, header->destination, 0, header->tag, 0);
  return key_of(KEY_SENDS_IN_LANE, header->destination, 0, lane_of(header->kind), 0);
}

static inline uint32_t next_packet_bytes(const struct work* send) {
  const struct weir_header* header = &send->header.fields;
  const uint32_t used = header->kind == WEIR_KIND_STREAM ? (header->address + send->moved - WEIR_STREAM_BASE) % mtu : 0;
  return weir_min(send->length - send->moved, mtu - used);
}

static inline bool lacks_credit(const struct work* send) {
  return send->header.fields.kind == WEIR_KIND_STREAM && send->moved + next_packet_bytes(send) > send->credit;
}

static void give_turn(struct work* send) {
  if (lacks_credit(send)) return;
  const struct weir_header* header = &send->header.fields;
  const uint32_t way = lane_of(header->kind) + (header->destination == self ? WAYS_OUT / 2 : 0);
  struct turns* waiting = &turns[way];
  *(waiting->first == NULL ? &waiting->first : &waiting->last->next_turn) = send;
  waiting->last = send;
  send->next_turn = NULL;
  room_wanted |= WEIR_NIC_WIRE_ROOM << way;
}

static void transmit(const union header* header, uint32_t payload) {
  for (int i = 0; i < 4; i++) NIC_WORD(SEND_HEADER, i) = header->words[i];
  NIC(SEND) = payload;
}

static void ask_for_credit(const struct work* send) {
  union header ask = send->header;
  ask.fields.kind = WEIR_KIND_STREAM_ASK;
  ask.fields.length = sizeof(uint32_t);
  const uint32_t slot = slots[packets_sent++ % 2];
  *(volatile uint32_t*)slot = ask.fields.address + send->length;
  transmit(&ask, slot);
}

void post_send(struct work* send) {
  struct weir_header* header = &send->header.fields;
  header->source = self;
  // This tells the host's messages from those of the handlers here.
  if (header->kind == WEIR_KIND_MESSAGE) {
    header->cpu = WEIR_ANY_CPU;
    if (send->length > mtu) header->address = 0;  // It is no datagram.
  }
  if (header->kind == WEIR_KIND_STREAM) {
    if (send->length == 0) return complete(send, self, WEIR_WORK_DONE);
    ask_for_credit(send);
  }
  struct line* line = line_open(sends_key(send));
  line_append(line, send);
  if (line->first == send) give_turn(send);
}

__attribute__((noinline)) static void retire(struct work* send) {
  struct work* follower = send->next;
  struct line* line = table_find(sends_key(send));
  complete(send, self, WEIR_WORK_DONE);
  line->first = follower;
  follower != NULL ? give_turn(follower) : line_close_if_empty(line);
}

static void send_packet(struct work* send) {
  union header packet = send->header;
  struct weir_header* header = &packet.fields;
  const uint32_t count = next_packet_bytes(send);
  if (header->kind == WEIR_KIND_STREAM) {
    header->address += send->moved;
  } else if (header->kind == WEIR_KIND_DISK_WRITE) {
    header->address += send->moved;
    header->serial += header->address < send->moved;
  } else if (header->kind == WEIR_KIND_MESSAGE && send->moved + count == send->length) {
    header->kind = WEIR_KIND_MESSAGE_END;
  }
  header->length = (uint16_t)count;
  const uint32_t slot = slots[packets_sent++ % 2];
  move_from_host(send, slot, count);
  transmit(&packet, slot);
}

// The ways take turns too.
__attribute__((noinline)) static void take_turn(uint32_t room) {
  uint32_t way = last_way;
  if (room != (uint32_t)WEIR_NIC_WIRE_ROOM << way) {
    do {
      way = (way + 1) % WAYS_OUT;
    } while (!(room & WEIR_NIC_WIRE_ROOM << way));
    last_way = way;
  }
  struct work* send = turns[way].first;
  turns[way].first = send->next_turn;
  if (send->next_turn == NULL) room_wanted &= ~(WEIR_NIC_WIRE_ROOM << way);
  send_packet(send);
  send->moved == send->length ? retire(send) : give_turn(send);
}

// Most passes have nothing to send, and should not pay for saving registers.
bool send_next_packet(uint32_t events) {
  const uint32_t room = events & room_wanted;
  if (room != 0) take_turn(room);
  return room != 0;
}

// A credit that is for none of the host's sends is for a handler's.
void take_credit(const union header* credit) {
  const struct line* line = table_find(stream_key(credit->fields.source, credit));
  if (line == NULL) {
    NIC(PASS) = 1;
    return;
  }
  struct work* send = line->first;
  const bool has_waited = lacks_credit(send);
  send->credit = NIC(FIRST_WORD) - credit->fields.address;
  NIC(RECEIVE) = slots[packets_sent % 2];
  if (has_waited) give_turn(send);
}
