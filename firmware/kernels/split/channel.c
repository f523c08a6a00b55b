// A sender builds each message in its own ring, and has it written to the same place in the receiver's. The receiver
// gives back a quarter of the ring at a time. Messages for which there is no room wait in a list.
#include "channel.h"

#include <string.h>

#include "memory.h"

#define RING_BYTES (16 * 1024)
#define CREDIT_BYTES (RING_BYTES / 4)
#define MAX_CHANNELS (2 * MAX_DEVICES)

_Static_assert(2 * (sizeof(struct request) + LINE_BYTES) + CREDIT_BYTES <= RING_BYTES,
               "any message must fit in the end");
_Static_assert(WEIR_CLUSTER_MAX_HARTS <= LINE_BYTES, "a greeting has its hart below the channel's alignment");

// Positions count bytes since the start.
struct channel {
  struct action arrival;
  struct action credit;
  uint32_t remote;  // the address of the other end, once it has greeted
  weir_node node;
  uint16_t hart;
  uint32_t sent;
  uint32_t may_send;
  uint32_t received;
  uint32_t credited;
  struct waiting_message* first_waiting;
  struct waiting_message* last_waiting;
  _Alignas(LINE_BYTES) char outgoing[RING_BYTES];
  char incoming[RING_BYTES];
};

struct waiting_message {
  struct waiting_message* next;
  struct message message;
  char text[];
};

static struct {
  _Alignas(LINE_BYTES) uint32_t count;
  uint32_t peers[MAX_CHANNELS];
  struct channel* channels[MAX_CHANNELS];
} tables[WEIR_CLUSTER_MAX_HARTS];

#define SHORT_TEXT_BYTES 256

static struct pool short_messages, long_messages, requests;

void (*channel_receiver)(struct channel*, const struct message*);

static uint32_t room_for(uint32_t length) { return (length + LINE_BYTES - 1) / LINE_BYTES * LINE_BYTES; }

// A message never wraps round.
static uint32_t start_of(uint32_t position, uint32_t length) {
  const uint32_t left = RING_BYTES - position % RING_BYTES;
  return length <= left ? position : position + left;
}

static void write_to_peer(const struct channel* channel, uint32_t offset, uint32_t length, uint32_t event) {
  post(&(struct weir_command){
      .operation = WEIR_COPY,
      .length = length,
      .from = place_of(channel->outgoing + offset),
      .to = {channel->node, channel->remote + (uint32_t)offsetof(struct channel, incoming) + offset},
      .signals[0] = {channel->node, queue_of(channel->hart), event}});
}

static bool try_to_send(struct channel* channel, const struct message* message, const void* text) {
  const uint32_t length = (uint32_t)sizeof *message + message->text_bytes;
  const uint32_t start = start_of(channel->sent, length);
  if ((int32_t)(channel->may_send - start - room_for(length)) < 0) return false;
  channel->sent = start + room_for(length);
  struct message* slot = (struct message*)(channel->outgoing + start % RING_BYTES);
  *slot = *message;
  if (text) memcpy(slot + 1, text, message->text_bytes);
  write_to_peer(channel, start % RING_BYTES, length, channel->remote + (uint32_t)offsetof(struct channel, arrival));
  return true;
}

static struct pool* pool_for(const struct message* message) {
  return message->text_bytes <= SHORT_TEXT_BYTES ? &short_messages : &long_messages;
}

void channel_send(struct channel* channel, const struct message* message, const void* text) {
  if (!channel->first_waiting && try_to_send(channel, message, text)) return;
  struct pool* pool = pool_for(message);
  struct waiting_message* waiting =
      pool_take(pool, sizeof *waiting + (pool == &short_messages ? SHORT_TEXT_BYTES : MESSAGE_TEXT_BYTES));
  waiting->next = NULL;
  waiting->message = *message;
  if (text) memcpy(waiting->text, text, message->text_bytes);
  *(channel->first_waiting ? &channel->last_waiting->next : &channel->first_waiting) = waiting;
  channel->last_waiting = waiting;
}

static void allow(struct channel* channel, uint32_t bytes) {
  channel->may_send += bytes;
  struct waiting_message* waiting;
  while ((waiting = channel->first_waiting) && try_to_send(channel, &waiting->message, waiting->text)) {
    channel->first_waiting = waiting->next;
    pool_give(pool_for(&waiting->message), waiting);
  }
}

static void take_credit(struct action* action, const struct weir_event* event) {
  (void)event;
  allow(OWNER_OF(action, struct channel, credit), CREDIT_BYTES);
}

struct call {
  struct thread* thread;
  const struct message* reply;
};

const struct message* channel_call(struct channel* channel, struct message* message, const void* text) {
  struct call call = {.thread = this_thread()};
  message->call = (uint32_t)(uintptr_t)&call;
  channel_send(channel, message, text);
  thread_block();
  return call.reply;
}

static void take_message(struct action* action, const struct weir_event* event) {
  struct channel* channel = OWNER_OF(action, struct channel, arrival);
  const uint32_t start = start_of(channel->received, event->length);
  const struct message* message = (const struct message*)(channel->incoming + start % RING_BYTES);
  if (message->kind == MESSAGE_REPLY) {
    struct call* call = (struct call*)(uintptr_t)message->call;
    call->reply = message;
    thread_resume(call->thread);
  } else {
    channel_receiver(channel, message);
  }
  channel->received = start + room_for(event->length);
  for (; channel->received - channel->credited >= CREDIT_BYTES; channel->credited += CREDIT_BYTES)
    write_to_peer(channel, 0, 0, channel->remote + (uint32_t)offsetof(struct channel, credit));
}

struct channel* channel_to(weir_node node, uint32_t hart) {
  __typeof__(tables[0])* table = &tables[this_hart()];
  const uint32_t peer = node * WEIR_CLUSTER_MAX_HARTS + hart;
  for (uint32_t i = 0; i < table->count; i++)
    if (table->peers[i] == peer) return table->channels[i];

  struct channel* channel = allocate(sizeof *channel);
  channel->arrival.run = take_message;
  channel->credit.run = take_credit;
  channel->remote = WEIR_RAM_BASE;  // the greeting writes nothing there
  channel->node = node;
  channel->hart = (uint16_t)hart;
  table->peers[table->count] = peer;
  table->channels[table->count++] = channel;
  write_to_peer(channel, 0, 0, ((uint32_t)(uintptr_t)channel - WEIR_RAM_BASE + this_hart()) << 1 | CHANNEL_GREETING);
  return channel;
}

void channel_greeted(const struct weir_event* event) {
  const uint32_t place = event->value >> 1;
  struct channel* channel = channel_to((weir_node)event->poster, place % LINE_BYTES);
  channel->remote = WEIR_RAM_BASE + place / LINE_BYTES * LINE_BYTES;
  allow(channel, RING_BYTES);
}

void request_start(struct channel* channel, const struct message* message, void (*serve)(struct task*)) {
  struct request* request = pool_take(&requests, sizeof *request);
  request->task.run = serve;
  request->channel = channel;
  request->message = *message;
  memcpy(request->text, message + 1, message->text_bytes);
  task_start(&request->task);
}

void request_finish(struct request* request, struct message* reply) {
  reply->kind = MESSAGE_REPLY;
  reply->call = request->message.call;
  channel_send(request->channel, reply, NULL);
  pool_give(&requests, request);
}
