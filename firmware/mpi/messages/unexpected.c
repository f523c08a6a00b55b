// Messages that come before their receives. A short one lands in a block, and of a long one only the header is kept.
#include <stdlib.h>

#include <weir/process.h>

#include "network.h"

// The first block is small and is always tried first, so that a program which keeps up touches little memory. Each
// of the other two holds all that the senders have credit for, and they take turns. They take no guarded messages.
#define BLOCKS 3
#define FIRST_BLOCK_BYTES (256 << 10)
#define FIRST_BLOCK_MESSAGES 16384
// For the ends of messages that were still arriving when their senders got new credit, and for blocks that fill.
#define SPARE_EVENTS 700

static struct block {
  char* start;
  size_t bytes;
  bool is_spent;  // It takes no more, and has not been posted again.
  struct list messages;
} blocks[BLOCKS];

static ptl_handle_me_t long_entry, overflow_entry;
static struct {
  size_t messages, bytes;
} held;
static struct message *arriving, *spare;
static bool is_first_block_withheld;  // so that a full rank takes no guarded messages

// A receive that names its source and tag puts the messages that it passes over into buckets, so that no other such
// receive need pass them again. A program that receives in order touches no bucket.
static struct list unmatched, *buckets;
static struct node* first_outside_buckets;

static struct list for_windows;
static struct task* window_server;  // if it waits for those

static bool is_full(void) {
  return held.messages > wmpi_network.limit.messages || held.bytes > wmpi_network.limit.bytes;
}

// New credit needs a large block that is empty.
void wmpi_grant_credit(ptl_process_id_t sender) {
  wmpi_notify(sender, is_full() || blocks[1].is_spent || blocks[2].is_spent ? NOTICE_FULL : NOTICE_ROOM, 0);
}

static ptl_md_t catching(unsigned options) {
  return (ptl_md_t){.start = blocks[0].start,
                    .threshold = PTL_MD_THRESH_INF,
                    .options = options | PTL_MD_OP_PUT,
                    .eq_handle = wmpi_network.queues[UNEXPECTED]};
}

static void post_block(struct block* block) {
  ptl_md_t md = catching(PTL_MD_MAX_SIZE);
  md.start = block->start;
  md.length = block->bytes;
  md.max_size = wmpi_network.eager_limit ?: 1;
  md.user_ptr = block;
  const bool is_first = block == blocks;
  if (is_first) md.threshold = FIRST_BLOCK_MESSAGES;
  block->is_spent = false;
  wmpi_expect_ok(
      PtlMEMDPost(wmpi_network.interface, is_first ? long_entry : overflow_entry, ANY_PROCESS, 0,
                  is_first ? UINT64_MAX : ~BIT_GUARDED, PTL_UNLINK, is_first ? PTL_INS_AFTER : PTL_INS_BEFORE, md,
                  PTL_UNLINK, &(ptl_handle_me_t){0}, &(ptl_handle_md_t){0}, PTL_EQ_NONE),
      "post a block for unexpected messages");
}

static ptl_handle_me_t attach_catcher(uint64_t bits) {
  ptl_handle_me_t entry = 0;
  wmpi_expect_ok(
      PtlMEAttach(wmpi_network.interface, PORTAL_MESSAGES, ANY_PROCESS, bits, ~bits, PTL_RETAIN, PTL_INS_AFTER, &entry)
          ?: PtlMDAttach(entry, catching(PTL_MD_TRUNCATE | PTL_MD_ACK_DISABLE), PTL_RETAIN, &(ptl_handle_md_t){0}),
      "open a portal");
  return entry;
}

// A block is spent once the longest short message might not fit.
static size_t room_for(size_t bytes) { return (bytes + wmpi_network.eager_limit + 64) & ~(size_t)63; }

ptl_handle_me_t wmpi_open_unexpected(void) {
  const struct load limit = wmpi_network.limit;
  // A message has two events.
  wmpi_expect_ok(
      PtlEQAlloc(wmpi_network.interface, 2 * wmpi_network.share.messages * wmpi_COMM_WORLD.group->size + SPARE_EVENTS,
                 PTL_EQ_HANDLER_NONE, &wmpi_network.queues[UNEXPECTED]),
      "make an event queue");
  const size_t first_bytes = room_for(FIRST_BLOCK_BYTES), other_bytes = room_for(limit.bytes);
  char* start = weir_reserve(first_bytes + (BLOCKS - 1) * other_bytes);
  if (start == NULL)
    wmpi_fatal("MPI has no room for twice %u unexpected_bytes; see the host's memory.size", limit.bytes);
  for (struct block* block = blocks; block < blocks + BLOCKS; start += block++->bytes)
    *block = (struct block){.start = start, .bytes = block == blocks ? first_bytes : other_bytes};
  long_entry = attach_catcher(BIT_LONG);
  overflow_entry = attach_catcher(0);
  for (struct block* block = blocks; block < blocks + BLOCKS; block++) post_block(block);
  return long_entry;
}

static void discard(struct message* message) {
  held.messages--;
  if (message->data != NULL) held.bytes -= message->length;
  message->block != NULL ? list_remove(&message->block->messages, &message->in_block) : free(message->data);
  message->next = spare;
  spare = message;
  if (is_first_block_withheld && !is_full()) {
    is_first_block_withheld = false;
    post_block(blocks);
  }
}

static void deliver(struct message* message) {
  MPI_Request receive = message->receive;
  if (receive != NULL) {
    if (message->is_damaged) receive->status.MPI_ERROR = ERR_UNREACHABLE;
    wmpi_unpack(message->data, receive->status.wmpi_bytes,
                receive->staging ? raw_span(receive->staging, span_bytes(receive->span)) : receive->span);
    wmpi_advance(receive);
  }
  discard(message);
}

static void match(struct message* message, MPI_Request receive) {
  wmpi_note_match(receive, message->bits, message->length);
  if (message->data == NULL) {
    wmpi_pull(receive, message);
  } else {
    message->receive = receive;
  }
  message->is_claimed = true;
  if (!message->is_arriving) deliver(message);
}

static void end_arrival(struct message* message, bool is_damaged) {
  message->is_arriving = false;
  message->is_damaged = is_damaged;
  if (message->is_claimed) deliver(message);
}

static void end_fetch(MPI_Request fetch) {
  end_arrival(fetch->owner, fetch->status.MPI_ERROR != MPI_SUCCESS);
  fetch->status.MPI_ERROR = MPI_SUCCESS;
}

// A guarded message found no room in a block, but there is some on the heap. So its sender need not wait for a receive.
static void fetch(struct message* message) {
  message->data = wmpi_allocate_unset(message->length);
  message->is_arriving = true;
  held.bytes += message->length;
  MPI_Request request = wmpi_make_pending(MODE_RECEIVE, raw_span(message->data, message->length), MPI_COMM_WORLD);
  request->status.wmpi_bytes = message->length;
  request->on_complete = end_fetch;
  request->owner = message;
  wmpi_pull(request, message);
  wmpi_free_request(request);
}

static void begin_in_block(struct message* message, const ptl_event_t* event) {
  held.bytes += message->length;
  message->data = (char*)event->md.start + event->offset;
  message->block = event->md.user_ptr;
  message->block->is_spent = event->md.length - event->offset - event->mlength < event->md.max_size;
  list_append(&message->block->messages, &message->in_block);
  message->link = event->link;
  message->is_arriving = true;
  message->next = arriving;
  arriving = message;
}

static void hold(struct message* message) {
  if ((message->bits >> CHANNEL_SHIFT & 3) == CHANNEL_WINDOWS) {
    list_append(&for_windows, &message->among_all);
    if (window_server != NULL) wmpi_wake(window_server);
    window_server = NULL;
    return;
  }
  list_append(&unmatched, &message->among_all);
  if (first_outside_buckets == NULL) first_outside_buckets = &message->among_all;
  if (message->data == NULL && !(message->bits & BIT_LONG) && !is_full()) fetch(message);
}

static void begin_message(const ptl_event_t* event) {
  struct message* message = spare ?: wmpi_allocate(sizeof *message);
  spare = message->next;
  *message = (struct message){.bits = event->match_bits,
                              .send = request_named(event->hdr_data),
                              .offset = event->hdr_data >> 32,
                              .sender = event->initiator,
                              .length = event->rlength};
  held.messages++;
  if (event->md.user_ptr != NULL) begin_in_block(message, event);
  MPI_Request receive = wmpi_take_waiting(message->bits);
  receive != NULL ? match(message, receive) : hold(message);
  if (event->hdr_data & DATA_ASKS_FOR_CREDIT) wmpi_grant_credit(event->initiator);
}

static void end_message(const ptl_event_t* event) {
  struct message** link = &arriving;
  while ((*link)->link != event->link) link = &(*link)->next;
  struct message* message = *link;
  *link = message->next;
  end_arrival(message, event->ni_fail_type != PTL_NI_OK);
}

// What is left in a full block moves to the heap, so that one old message cannot keep the block from being used again.
static void recycle(struct block* block) {
  for (struct node* node = block->messages.first; node != NULL; node = node->next) {
    struct message* message = ITEM_OF(node, struct message, in_block);
    message->data = wmpi_duplicate(message->data, message->length);
    message->block = NULL;
  }
  block->messages = (struct list){0};
  if (block == blocks && is_full()) {
    is_first_block_withheld = true;
  } else {
    post_block(block);
  }
}

void wmpi_handle_unexpected(int code, const ptl_event_t* event) {
  if (code != PTL_OK || (event->md.user_ptr == NULL && !(event->match_bits & (BIT_LONG | BIT_GUARDED))))
    wmpi_fatal("MPI has lost a message; do all ranks have the same unexpected_messages and unexpected_bytes?");
  if (event->type == PTL_EVENT_PUT_START) begin_message(event);
  if (event->type == PTL_EVENT_PUT_END && event->md.user_ptr != NULL) end_message(event);
  if (event->type == PTL_EVENT_UNLINK) recycle(event->md.user_ptr);
}

void wmpi_drain_unexpected(void) {
  ptl_event_t event;
  for (int code = 0; (code = PtlEQGet(wmpi_network.queues[UNEXPECTED], &event)) != PTL_EQ_EMPTY;)
    wmpi_handle_unexpected(code, &event);
}

static struct message* message_of(struct node* node) { return ITEM_OF(node, struct message, among_all); }

static struct message* find_exactly(struct envelope from) {
  if (first_outside_buckets != unmatched.first) {
    for (struct node* node = bucket_in(&buckets, match_bits(from, from.rank))->first; node != NULL; node = node->next) {
      struct message* message = ITEM_OF(node, struct message, in_bucket);
      if (matches(from, message->bits)) return message;
    }
  }
  for (; first_outside_buckets != NULL; first_outside_buckets = first_outside_buckets->next) {
    struct message* message = message_of(first_outside_buckets);
    if (matches(from, message->bits)) return message;
    list_append(bucket_in(&buckets, message->bits), &message->in_bucket);
    message->is_in_bucket = true;
  }
  return NULL;
}

static struct message* find(struct envelope from) {
  if (unmatched.first == NULL) return NULL;
  if (from.rank != MPI_ANY_SOURCE && from.tag != MPI_ANY_TAG) return find_exactly(from);
  struct node* node = unmatched.first;
  while (node != NULL && !matches(from, message_of(node)->bits)) node = node->next;
  return message_of(node);
}

static struct message* take_out(struct message* message) {
  if (message == NULL) return NULL;
  if (first_outside_buckets == &message->among_all) first_outside_buckets = message->among_all.next;
  list_remove(&unmatched, &message->among_all);
  if (message->is_in_bucket) list_remove(bucket_in(&buckets, message->bits), &message->in_bucket);
  return message;
}

bool wmpi_take_unexpected(MPI_Request receive) {
  struct message* message = take_out(find(receive->envelope));
  if (message != NULL) match(message, receive);
  return message != NULL;
}

struct message* wmpi_probe(struct envelope from, bool takes, MPI_Status* status) {
  struct message* message = find(from);
  if (message != NULL) report_status(status, status_of(message->bits, message->length));
  return takes ? take_out(message) : message;
}

struct message* wmpi_await_window_message(MPI_Status* status) {
  while (for_windows.first == NULL) {
    window_server = wmpi_task;
    wmpi_suspend();
  }
  struct message* message = message_of(for_windows.first);
  list_remove(&for_windows, &message->among_all);
  *status = status_of(message->bits, message->length);
  return message;
}

MPI_Request wmpi_begin_matched(struct message* message, struct span span, MPI_Comm comm) {
  MPI_Request receive = wmpi_make_pending(MODE_RECEIVE, span, comm);
  match(message, receive);
  return receive;
}

// Only a send that awaits its match is sure to be the one that has this name now.
static bool is_send(const struct message* message, ptl_process_id_t sender, MPI_Request send) {
  return message->send == send && (message->bits & BIT_LONG) != 0 && message->sender.nid == sender.nid &&
         message->sender.pid == sender.pid;
}

bool wmpi_withdraw_unexpected(ptl_process_id_t sender, MPI_Request send) {
  wmpi_drain_unexpected();
  struct node* node = unmatched.first;
  while (node != NULL && !is_send(message_of(node), sender, send)) node = node->next;
  if (node != NULL) discard(take_out(message_of(node)));
  return node != NULL;
}
