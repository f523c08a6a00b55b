// The receive queues. A queue's messages meet its posted buffers in order. One that comes before its buffer waits in
// the packet memory, and one that is longer than its buffer goes on in the next, so nothing is lost.
//
// A queue has a line for each source that its receives name, and one for WEIR_ANY_NODE. A message that has data and no
// receive waits both in its source's line and in that one, in the same order.
#include "table.h"

enum { KEPT_SLOTS = 4 };

// What is left of one packet's payload.
struct piece {
  struct piece* next;
  uint32_t slot;
  uint32_t at;
  uint32_t left;
};

struct message {
  struct entry entry;  // in the table until it is all here
  weir_node source;
  uint16_t queue;
  bool all_here;
  bool congested;
  struct work* receive;
  struct piece* first;
  struct piece* last;

  // While it waits.
  struct message* next_of_source;
  struct message* next_of_queue;
  struct message* previous_of_queue;
};

_Static_assert(sizeof(struct piece) <= RECORD_BYTES && sizeof(struct message) <= RECORD_BYTES, "nic.h");

static uint64_t receives_posted;

static struct key receives_key(weir_node source, uint16_t queue) { return key_of(KEY_RECEIVES, source, 0, queue, 0); }

// The line whose first receive is the earliest that a message from there fits, or null.
static inline struct line* find_receive(weir_node source, uint16_t queue) {
  struct line* own = table_find(receives_key(source, queue));
  struct line* any = table_find(receives_key(WEIR_ANY_NODE, queue));
  if (own != NULL && own->first == NULL) own = NULL;
  if (any == NULL || any->first == NULL) return own;
  return own != NULL && own->first->order < any->first->order ? own : any;
}

__attribute__((noinline)) static bool take_receive(struct message* message) {
  struct line* line = find_receive(message->source, message->queue);
  if (line == NULL) return false;
  message->receive = line->first;
  line->first = line->first->next;
  line_close_if_empty(line);
  return true;
}

// The rest of a message that has filled a buffer goes before all others.
__attribute__((noinline)) static void start_waiting(struct message* message, bool is_rest) {
  struct line* own = line_open(receives_key(message->source, message->queue));
  struct line* any = line_open(receives_key(WEIR_ANY_NODE, message->queue));
  if (is_rest || own->first_message == NULL) {
    if (own->first_message == NULL) own->last_message = message;
    message->next_of_source = own->first_message;
    own->first_message = message;
  } else {
    message->next_of_source = NULL;
    own->last_message->next_of_source = message;
    own->last_message = message;
  }
  struct message* previous = is_rest || any->first_message == NULL ? NULL : any->last_message;
  struct message* next = is_rest ? any->first_message : NULL;
  message->previous_of_queue = previous;
  message->next_of_queue = next;
  *(previous == NULL ? &any->first_message : &previous->next_of_queue) = message;
  *(next == NULL ? &any->last_message : &next->previous_of_queue) = message;
}

// It is the first in its source's line.
__attribute__((noinline)) static void stop_waiting(const struct message* message) {
  struct line* own = table_find(receives_key(message->source, message->queue));
  struct line* any = table_find(receives_key(WEIR_ANY_NODE, message->queue));
  own->first_message = message->next_of_source;
  struct message* previous = message->previous_of_queue;
  struct message* next = message->next_of_queue;
  *(previous == NULL ? &any->first_message : &previous->next_of_queue) = next;
  *(next == NULL ? &any->last_message : &next->previous_of_queue) = previous;
  line_close_if_empty(own);
  line_close_if_empty(any);
}

// Moves what it can into posted buffers, and frees the message once it is delivered.
static void drain(struct message* message) {
  for (bool is_rest = false; message->first != NULL; is_rest = true) {
    if (message->receive == NULL && !take_receive(message)) return start_waiting(message, is_rest);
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
    complete(receive, message->source,
             (overflows ? WEIR_WORK_MORE : WEIR_WORK_DONE) | message->congested * WEIR_WORK_CONGESTED);
    message->receive = NULL;
  }
  if (message->all_here) record_give(message);
}

void post_receive(struct work* receive) {
  struct line* line = line_open(receives_key(receive->header.fields.source, receive->header.fields.tag));
  struct message* message = line->first_message;
  if (message == NULL) {
    receive->order = receives_posted++;
    return line_append(line, receive);
  }
  stop_waiting(message);
  message->receive = receive;
  drain(message);
}

void cancel_receive(struct work* cancel) {
  struct line* line = line_open(receives_key(cancel->header.fields.source, cancel->header.fields.tag));
  for (struct work **link = &line->first, *previous = NULL; *link != NULL; previous = *link, link = &previous->next) {
    struct work* receive = *link;
    if (receive->descriptor != cancel->buffer) continue;
    *link = receive->next;
    if (line->last == receive) line->last = previous;
    complete(receive, WEIR_ANY_NODE, WEIR_WORK_CANCELLED);
    break;
  }
  line_close_if_empty(line);
  complete(cancel, WEIR_ANY_NODE, WEIR_WORK_DONE);
}

bool take_message(const union header* packet) {
  const struct weir_header* header = &packet->fields;
  // The last word has the queue. With `serial`, it also tells concurrent messages from one node apart.
  const struct key key = key_of(KEY_MESSAGE, header->source, header->serial, packet->words[3], 0);
  const bool ends = header->kind == WEIR_KIND_MESSAGE_END;
  struct message* message = table_find(key);
  // The last slots are kept for packets that have a buffer.
  if (slots_free() <= KEPT_SLOTS) {
    const bool has_buffer =
        (message != NULL && message->receive != NULL) || find_receive(header->source, header->tag) != NULL;
    if (!has_buffer || slots_free() == 0) return false;
  }
  if (message == NULL) {
    message = record_take();
    message->entry.key = key;
    message->source = header->source;
    message->queue = header->tag;
    message->receive = NULL;
    message->first = NULL;
    if (!ends) table_add(&message->entry);
  } else if (ends) {
    table_remove(&message->entry);
  }
  const bool is_waiting = message->first != NULL;
  struct piece* piece = record_take();
  const uint32_t slot = slot_take();
  NIC(RECEIVE) = slot;
  *piece = (struct piece){NULL, slot, slot, header->length};
  *(is_waiting ? &message->last->next : &message->first) = piece;
  message->last = piece;
  message->all_here = ends;
  message->congested = header->address & WEIR_CONGESTED;
  if (!is_waiting) drain(message);
  return true;
}
