// Cuts the host's sends into packets. Sends take turns, so one that waits for a stream's credit holds up no other,
// but those that go to one queue or one disk keep their order.
#include "nic.h"

static struct work* sends;  // as they were posted
static struct work* turns;  // those that follow no other

// One is filled from the host while the other goes out.
static uint32_t slots[2];
static uint32_t packets_sent;

void send_init(void) {
  for (int i = 0; i < 2; i++) slots[i] = slot_take();
}

static bool in_line(const struct work* one, const struct work* other) {
  const struct weir_header* a = &one->header.fields;
  const struct weir_header* b = &other->header.fields;
  // The reader of a stream orders its senders, by where it gives credit.
  if (a->kind == WEIR_KIND_STREAM || a->destination != b->destination) return false;
  if (a->kind == WEIR_KIND_MESSAGE || b->kind == WEIR_KIND_MESSAGE) return a->kind == b->kind && a->tag == b->tag;
  return lane_of(a->kind) == lane_of(b->kind);
}

static void give_turn(struct work* send) {
  struct work** end = &turns;
  while (*end != NULL) end = &(*end)->next_turn;
  *end = send;
  send->next_turn = NULL;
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
  if (header->kind == WEIR_KIND_MESSAGE) header->cpu = WEIR_ANY_CPU;
  if (header->kind == WEIR_KIND_STREAM) {
    if (send->length == 0) return complete(send, self, WEIR_WORK_DONE);
    ask_for_credit(send);
  }
  bool follows = false;
  struct work** end = &sends;
  for (; *end != NULL; end = &(*end)->next) follows = follows || in_line(*end, send);
  *end = send;
  if (!follows) give_turn(send);
}

static void retire(struct work* send) {
  struct work** link = &sends;
  while (*link != send) link = &(*link)->next;
  *link = send->next;
  struct work* follower = send->next;
  while (follower != NULL && !in_line(send, follower)) follower = follower->next;
  if (follower != NULL) give_turn(follower);
  complete(send, self, WEIR_WORK_DONE);
}

static bool send_packet(struct work* send) {
  union header packet = send->header;
  struct weir_header* header = &packet.fields;
  uint32_t count = weir_min(send->length - send->moved, mtu);
  if (header->kind == WEIR_KIND_STREAM) {
    header->address += send->moved;
    count = weir_min(count, mtu - (header->address - WEIR_STREAM_BASE) % mtu);
    if (send->moved + count > send->credit) return false;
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
  return true;
}

__attribute__((noinline)) static bool take_turn(uint32_t events) {
  for (struct work** turn = &turns; *turn != NULL; turn = &(*turn)->next_turn) {
    struct work* send = *turn;
    if (!has_room(events, &send->header.fields) || !send_packet(send)) continue;
    *turn = send->next_turn;
    send->moved == send->length ? retire(send) : give_turn(send);
    return true;
  }
  return false;
}

// Most passes have nothing to send, and should not pay for saving registers.
bool send_next_packet(uint32_t events) { return turns != NULL && take_turn(events); }

// A credit that is for none of the host's sends is for a handler's.
void take_credit(const struct weir_header* credit) {
  for (struct work* send = turns; send != NULL; send = send->next_turn) {
    const struct weir_header* header = &send->header.fields;
    if (header->kind == WEIR_KIND_STREAM && header->destination == credit->source && header->tag == credit->tag &&
        header->serial == credit->serial && header->handler == credit->handler && header->cpu == credit->cpu &&
        header->address == credit->address) {
      send->credit = NIC(FIRST_WORD) - header->address;
      NIC(RECEIVE) = slots[packets_sent % 2];
      return;
    }
  }
  NIC(PASS) = 1;
}
