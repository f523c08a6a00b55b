// Ordered messages and calls between two harts of different nodes, made of remote writes.
#pragma once

#include "protocol.h"
#include "runtime.h"

// An event with this bit opens a channel. No action has such an address.
#define CHANNEL_GREETING 1

struct channel;

// Gets every message but replies, as an action does an event. The message is gone once it returns.
extern void (*channel_receiver)(struct channel*, const struct message*);

// This hart's channel to a hart of another node, which is opened on first use.
struct channel* channel_to(weir_node node, uint32_t hart);

// Never blocks. `text` has the message's text_bytes.
void channel_send(struct channel* channel, const struct message* message, const void* text);

// Sends, and blocks the thread until the reply, which is valid until the thread next blocks.
const struct message* channel_call(struct channel* channel, struct message* message, const void* text);

// A message that is served on a thread, which may block and then reply.
struct request {
  struct task task;
  struct channel* channel;
  struct message message;
  _Alignas(8) char text[MESSAGE_TEXT_BYTES];
};

void request_start(struct channel* channel, const struct message* message, void (*serve)(struct task*));
void request_finish(struct request* request, struct message* reply);

void channel_greeted(const struct weir_event* event);
