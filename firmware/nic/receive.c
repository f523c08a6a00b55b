// The receive queues. A queue's messages meet its posted buffers in order. One that comes before its buffer waits in
// the packet memory, and one that is longer than its buffer goes on in the next, so nothing is lost.
#include "nic.h"

enum { BUCKETS = 32, KEPT_SLOTS = 4 };

// What is left of one packet's payload.
struct piece {
  struct piece* next;
  uint32_t slot;
  uint32_t at;
  uint32_t left;
};

struct message {
  struct message* next;
  weir_node source;
  uint16_t queue;
  uint32_t sender;  // tells concurrent messages from one node apart
  bool all_here;
  struct work* receive;
  struct piece* first;
  struct piece* last;
};

_Static_assert(sizeof(struct piece) <= RECORD_BYTES && sizeof(struct message) <= RECORD_BYTES, "nic.h");

// Queues share a bucket by the low bits of their numbers. Both lists are in order of arrival.
static struct bucket {
  struct work* posted;
  struct message* messages;
} buckets[BUCKETS];

// Points at null if there is none.
static struct work** find_receive(weir_node source, uint16_t queue) {
  struct work** link = &buckets[queue % BUCKETS].posted;
  for (; *link != NULL; link = &(*link)->next) {
    const struct weir_header* wanted = &(*link)->header.fields;
    if (wanted->tag == queue && (wanted->source == WEIR_ANY_NODE || wanted->source == source)) break;
  }
  return link;
}

// Moves what it can into posted buffers, and removes the message once it is delivered.
static void drain(struct message** link) {
  struct message* message = *link;
  while (message->first != NULL) {
    if (message->receive == NULL) {
      struct work** posted = find_receive(message->source, message->queue);
      if (*posted == NULL) return;
      message->receive = *posted;
      *posted = message->receive->next;
    }
    struct work* receive = message->receive;
    struct piece* piece = message->first;
    const uint32_t count = weir_min(piece->left, receive->length - receive->moved);
    move_to_host(receive, piece->at, count);
    piece->at += count;
    piece->left -= count;
    const bool overflows = piece->left != 0;
    if (!overflows) {
      message->first = piece->next;
      slot_give(piece->slot);
      record_give(piece);
      if (message->first != NULL || !message->all_here) continue;
    }
    complete(receive, message->source, overflows ? WEIR_WORK_MORE : WEIR_WORK_DONE);
    message->receive = NULL;
  }
  if (!message->all_here) return;
  *link = message->next;
  record_give(message);
}

void post_receive(struct work* receive) {
  const struct weir_header wanted = receive->header.fields;
  struct bucket* bucket = &buckets[wanted.tag % BUCKETS];
  struct work** end = &bucket->posted;
  while (*end != NULL) end = &(*end)->next;
  *end = receive;
  for (struct message** link = &bucket->messages; *link != NULL; link = &(*link)->next) {
    const struct message* message = *link;
    if (message->queue == wanted.tag && message->receive == NULL && message->first != NULL &&
        (wanted.source == WEIR_ANY_NODE || wanted.source == message->source))
      return drain(link);
  }
}

bool take_message(const union header* packet) {
  const struct weir_header* header = &packet->fields;
  const uint32_t sender = header->serial | header->handler << 8 | header->cpu << 16;
  struct message** link = &buckets[header->tag % BUCKETS].messages;
  for (; *link != NULL; link = &(*link)->next) {
    const struct message* open = *link;
    if (!open->all_here && open->queue == header->tag && open->source == header->source && open->sender == sender)
      break;
  }
  // The last slots are kept for packets that have a buffer.
  if (slots_free() <= KEPT_SLOTS) {
    const bool has_buffer =
        (*link != NULL && (*link)->receive != NULL) || *find_receive(header->source, header->tag) != NULL;
    if (!has_buffer || slots_free() == 0) return false;
  }
  if (*link == NULL) {
    *link = record_take();
    **link = (struct message){.source = header->source, .queue = header->tag, .sender = sender};
  }
  struct message* message = *link;
  struct piece* piece = record_take();
  const uint32_t slot = slot_take();
  NIC(RECEIVE) = slot;
  *piece = (struct piece){NULL, slot, slot, header->length};
  *(message->first == NULL ? &message->first : &message->last->next) = piece;
  message->last = piece;
  message->all_here = header->kind == WEIR_KIND_MESSAGE_END;
  drain(link);
  return true;
}
