// Messages that come before their receives. A short one lands in a block, and of a long one only the header is kept.
#include <stdlib.h>
#include <string.h>

#include <weir/process.h>

#include "network.h"

// The first block is small and is always tried first, so that a program which keeps up touches little memory. Each
// of the other two holds the whole limit, and they take turns: one is empty whenever the program leaves MPI.
#define BLOCKS 3
#define FIRST_BLOCK_BYTES (256 << 10)

static struct block {
  char* start;
  size_t bytes;
  struct list messages;
} blocks[BLOCKS];

static ptl_handle_me_t long_entry, overflow_entry;
static struct {
  size_t messages, bytes;
} held, limit;
static struct message *arriving, *spare;

// A receive that names its source and tag puts the messages that it passes over into buckets, so that no other such
// receive need pass them again. A program that receives in order touches no bucket.
static struct list unmatched, buckets[1 << BUCKET_BITS];
static struct node* first_outside_buckets;

static _Noreturn void overflow(bool of_data) {
  wmpi_fatal(
      "more than %zu %sunexpected messages wait for their receives; post those sooner, or raise the limit with --set "
      "%s",
      of_data ? limit.bytes : limit.messages, of_data ? "bytes of " : "",
      of_data ? "unexpected_bytes=SIZE" : "unexpected_messages=N");
}

static ptl_md_t catching(unsigned options) {
  return (ptl_md_t){.start = blocks[0].start,
                    .threshold = PTL_MD_THRESH_INF,
                    .options = options | PTL_MD_OP_PUT | PTL_MD_ACK_DISABLE,
                    .eq_handle = wmpi_network.queues[UNEXPECTED]};
}

static void post_block(struct block* block) {
  ptl_md_t md = catching(PTL_MD_MAX_SIZE);
  md.start = block->start;
  md.length = block->bytes;
  md.max_size = wmpi_network.eager_limit ?: 1;
  md.user_ptr = block;
  const bool is_first = block == blocks;
  wmpi_expect_ok(PtlMEMDPost(wmpi_network.interface, is_first ? long_entry : overflow_entry, ANY_PROCESS, 0, UINT64_MAX,
                             PTL_UNLINK, is_first ? PTL_INS_AFTER : PTL_INS_BEFORE, md, PTL_UNLINK,
                             &(ptl_handle_me_t){0}, &(ptl_handle_md_t){0}, PTL_EQ_NONE),
                 "post a block for unexpected messages");
}

static ptl_handle_me_t attach_catcher(uint64_t bits) {
  ptl_handle_me_t entry = 0;
  wmpi_expect_ok(
      PtlMEAttach(wmpi_network.interface, PORTAL_MESSAGES, ANY_PROCESS, bits, ~bits, PTL_RETAIN, PTL_INS_AFTER, &entry)
          ?: PtlMDAttach(entry, catching(PTL_MD_TRUNCATE), PTL_RETAIN, &(ptl_handle_md_t){0}),
      "open a portal");
  return entry;
}

ptl_handle_me_t wmpi_open_unexpected(void) {
  limit.messages = wmpi_setting("WEIR_MPI_UNEXPECTED_MESSAGES", 16000, 1 << 20);
  limit.bytes = wmpi_setting("WEIR_MPI_UNEXPECTED_BYTES", 32 << 20, 1 << 30);
  // A message has two events, and a block that fills has one.
  wmpi_expect_ok(PtlEQAlloc(wmpi_network.interface, 2 * limit.messages + BLOCKS, PTL_EQ_HANDLER_NONE,
                            &wmpi_network.queues[UNEXPECTED]),
                 "make an event queue");
  for (struct block* block = blocks; block < blocks + BLOCKS; block++) {
    block->bytes = ((block == blocks ? FIRST_BLOCK_BYTES : limit.bytes) + wmpi_network.eager_limit + 64) & ~(size_t)63;
    block->start = weir_reserve(block->bytes);
    if (block->start == NULL)
      wmpi_fatal("MPI has no room for twice %zu unexpected_bytes; see the host's memory.size", limit.bytes);
  }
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

// The sender hears at once, so that it need not wait for this rank's next call.
static void match(struct message* message, MPI_Request receive) {
  wmpi_note_match(receive, message->bits, message->length);
  if (message->bits & BIT_SYNCHRONOUS) wmpi_notify(message->sender, NOTICE_MATCHED, (uint32_t)message->header_data);
  if (message->bits & BIT_LONG) {
    wmpi_pull(receive, message);
  } else {
    message->receive = receive;
  }
  message->is_claimed = true;
  if (!message->is_arriving) deliver(message);
}

static void begin_message(const ptl_event_t* event) {
  const bool is_long = event->match_bits & BIT_LONG;
  if (!is_long && event->md.user_ptr == NULL) overflow(true);
  struct message* message = spare ?: wmpi_allocate(sizeof *message);
  spare = message->next;
  *message = (struct message){
      .bits = event->match_bits, .header_data = event->hdr_data, .sender = event->initiator, .length = event->rlength};
  held.messages++;
  if (!is_long) {
    held.bytes += message->length;
    message->data = (char*)event->md.start + event->offset;
    message->block = event->md.user_ptr;
    list_append(&message->block->messages, &message->in_block);
    message->link = event->link;
    message->is_arriving = true;
    message->next = arriving;
    arriving = message;
  }
  MPI_Request receive = wmpi_take_waiting(message->bits);
  if (receive != NULL) {
    match(message, receive);
    return;
  }
  if (held.messages > limit.messages || held.bytes > limit.bytes) overflow(held.bytes > limit.bytes);
  list_append(&unmatched, &message->among_all);
  if (first_outside_buckets == NULL) first_outside_buckets = &message->among_all;
}

static void end_message(const ptl_event_t* event) {
  struct message** link = &arriving;
  while ((*link)->link != event->link) link = &(*link)->next;
  struct message* message = *link;
  *link = message->next;
  message->is_arriving = false;
  message->is_damaged = event->ni_fail_type != PTL_NI_OK;
  if (message->is_claimed) deliver(message);
}

// What is left in a full block moves to the heap, so that one old message cannot keep the block from being used again.
static void recycle(struct block* block) {
  for (struct node* node = block->messages.first; node != NULL; node = node->next) {
    struct message* message = ITEM_OF(node, struct message, in_block);
    message->data = memcpy(wmpi_allocate(message->length), message->data, message->length);
    message->block = NULL;
  }
  block->messages = (struct list){0};
  post_block(block);
}

void wmpi_handle_unexpected(const ptl_event_t* event) {
  if (event == NULL) overflow(false);
  if (event->type == PTL_EVENT_PUT_START) begin_message(event);
  if (event->type == PTL_EVENT_PUT_END && event->md.user_ptr != NULL) end_message(event);
  if (event->type == PTL_EVENT_UNLINK) recycle(event->md.user_ptr);
}

void wmpi_drain_unexpected(void) {
  ptl_event_t event;
  for (int code = 0; (code = PtlEQGet(wmpi_network.queues[UNEXPECTED], &event)) != PTL_EQ_EMPTY;)
    wmpi_handle_unexpected(code == PTL_OK ? &event : NULL);
}

static struct message* message_of(struct node* node) { return ITEM_OF(node, struct message, among_all); }

static struct message* find_exactly(struct envelope from) {
  if (first_outside_buckets != unmatched.first) {
    for (struct node* node = buckets[bucket_of(match_bits(from, from.rank))].first; node != NULL; node = node->next) {
      struct message* message = ITEM_OF(node, struct message, in_bucket);
      if (matches(from, message->bits)) return message;
    }
  }
  for (; first_outside_buckets != NULL; first_outside_buckets = first_outside_buckets->next) {
    struct message* message = message_of(first_outside_buckets);
    if (matches(from, message->bits)) return message;
    list_append(&buckets[bucket_of(message->bits)], &message->in_bucket);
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
  if (message->is_in_bucket) list_remove(&buckets[bucket_of(message->bits)], &message->in_bucket);
  return message;
}

bool wmpi_take_unexpected(MPI_Request receive) {
  struct message* message = take_out(find(receive->envelope));
  if (message != NULL) match(message, receive);
  return message != NULL;
}

bool wmpi_probe(struct envelope from, MPI_Status* status) {
  const struct message* message = find(from);
  if (message != NULL) report_status(status, status_of(message->bits, message->length));
  return message != NULL;
}

// Only a send that awaits its match is sure to be the one that has this name now.
static bool is_send(const struct message* message, ptl_process_id_t sender, uint32_t send) {
  return (uint32_t)message->header_data == send && (message->bits & (BIT_LONG | BIT_SYNCHRONOUS)) != 0 &&
         message->sender.nid == sender.nid && message->sender.pid == sender.pid;
}

bool wmpi_withdraw_unexpected(ptl_process_id_t sender, uint32_t send) {
  wmpi_drain_unexpected();
  struct node* node = unmatched.first;
  while (node != NULL && !is_send(message_of(node), sender, send)) node = node->next;
  struct message* message = take_out(message_of(node));
  if (message == NULL) return false;
  message->is_claimed = true;
  if (!message->is_arriving) deliver(message);
  return true;
}
