// The API of a handler: a function that runs inside the network, once for each invocation, in user mode.
//
// Its arguments and its stream are plain memory. A load stalls until that part has arrived. Global variables and the
// heap (malloc) belong to the image, and are shared by all its invocations on all the node's CPUs. Each invocation has
// its own errno and _Thread_local variables.
#pragma once

#include <weir/abi/boot.h>
#include <weir/common.h>
#include <weir/device.h>

WEIR_BEGIN_C

// WEIR_HANDLER(count_lines, const struct count_args* args) { ... }
// The entry is global so that `weir cc` can find it in an archive.
#define WEIR_HANDLER(name, ...)                                                                  \
  static void name(__VA_ARGS__);                                                                 \
  WEIR_STATIC_ASSERT(sizeof #name <= WEIR_HANDLER_NAME_BYTES, "the handler's name is too long"); \
  struct weir_entry_of_##name {                                                                  \
    __typeof__(name)* weir_function;                                                             \
    char weir_name[WEIR_HANDLER_NAME_BYTES];                                                     \
  };                                                                                             \
  WEIR_TABLE_ENTRY(".weir_handlers", struct weir_entry_of_##name, name) = {name, #name};         \
  static void name(__VA_ARGS__)

#define WEIR_TABLE_ENTRY(table, type, name) \
  WEIR_EXTERN __attribute__((used, section(table), aligned(sizeof(void*)))) type const weir_entry_##name

// WEIR_STARTUP(fill_table) { ... }
// It runs once on each node that loads the image, after the image's constructors and before any handler there starts.
// It is an invocation on CPU 0 with no arguments, so it may use all of this API, but has nobody to reply to.
#define WEIR_STARTUP(name)                                            \
  static void name(void);                                             \
  WEIR_TABLE_ENTRY(".weir_startups", __typeof__(name)*, name) = name; \
  static void name(void)

// WEIR_PACKET_HANDLER(firewall, uint8_t* frame, uint32_t length) { ... }
// It runs once for each message, which it may change in place. Returning without weir_forward() drops the message.
#define WEIR_PACKET_HANDLER(name, message, length) WEIR_HANDLER(name, message, length)

#define WEIR_HANDLER_REGISTER(name) WEIR_REGISTER(WEIR_HANDLER_BASE, WEIR_HANDLER_##name)

// ---- Where it runs, and why

static inline uint32_t weir_mtu(void) { return WEIR_HANDLER_REGISTER(MTU); }
static inline weir_node weir_self(void) { return (weir_node)WEIR_HANDLER_REGISTER(NODE); }
static inline uint32_t weir_cpu(void) { return WEIR_HANDLER_REGISTER(CPU); }
static inline uint32_t weir_cpus(void) { return WEIR_HANDLER_REGISTER(CPUS); }
// How many invocations without a stream the node has buffers for. More wait in the network.
static inline uint32_t weir_most_invocations(void) { return WEIR_HANDLER_REGISTER(MOST_INVOCATIONS); }

// The node that invoked it, and the size of the arguments.
static inline weir_node weir_source(void) { return (weir_node)(WEIR_HANDLER_REGISTER(INVOKED_BY) >> 16); }
static inline uint32_t weir_args_length(void) { return WEIR_HANDLER_REGISTER(INVOKED_BY + 4) & 0xffff; }

// The queue that the invoker named. A handler that never replies may give the number a meaning of its own.
static inline uint16_t weir_reply_queue(void) { return (uint16_t)WEIR_HANDLER_REGISTER(INVOKED_BY + 12); }

// ---- Its stream
// Each buffer holds the MTU bytes that start at a multiple of the MTU. A stream holds at most weir_window() buffers,
// so a handler must release what it has read before it can read further. By its return, it must have released all.

static inline char* weir_stream(void) { return (char*)WEIR_STREAM_BASE; }
static inline uint32_t weir_window(void) { return WEIR_HANDLER_REGISTER(WINDOW); }

static inline uint32_t weir_stream_length(void) {
  const uint32_t end = WEIR_HANDLER_REGISTER(INVOKED_BY + 8);
  return end == 0 ? 0 : end - WEIR_STREAM_BASE;
}

// Where the buffer that holds this position of the stream ends.
static inline uint32_t weir_buffer_end(uint32_t position) {
  const uint32_t mtu = weir_mtu();
  return position - position % mtu + mtu;
}

// Frees the buffers that lie wholly below `end`, and the last one if `end` is the stream's end.
static inline void weir_release(const void* end) {
  __asm__ volatile("" : : : "memory");
  WEIR_HANDLER_REGISTER(RELEASE) = (uint32_t)(uintptr_t)end;
  __asm__ volatile("" : : : "memory");
}

// For a handler that stops early: frees all that it holds of its stream, and drops what is still to come.
static inline void weir_release_all(void) { weir_release((const void*)WEIR_STREAM_END); }

// Waits until the stream's first `end` bytes have come, or all that it has, and returns how many that is. They must lie
// within the window. An open-ended stream needs this, since its length is known only once it has ended.
static inline uint32_t weir_stream_await(uint32_t end) {
  WEIR_HANDLER_REGISTER(AWAIT) = end;
  __asm__ volatile("" : : : "memory");
  return weir_min(end, weir_stream_length());
}

// Copies part of the stream, of any length, and releases all up to its end.
void weir_stream_take(void* to, uint32_t position, uint32_t length);

// Has a storage node fill this handler's own stream from `position`. Returns at once.
void weir_stream_read(uint32_t position, const struct weir_file* file, uint64_t offset, uint32_t length);

// ---- Its team
// An invocation on WEIR_TEAM_OF(n) is n runs on n CPUs, and any other is a team of one. Each has its own arguments, and
// all map the one stream. A buffer is free once all have released it, so release past the others' parts before waiting
// for your own. A team is one sender: the parts that its members send join one message.

static inline uint32_t weir_team_rank(void) { return WEIR_HANDLER_REGISTER(RANK); }
static inline uint32_t weir_team_size(void) { return WEIR_HANDLER_REGISTER(TEAM_SIZE); }

// Words of the scratchpad that the team shares, which start as zero.
#define WEIR_TEAM_WORDS (WEIR_TEAM_BYTES / 4 - 1)
static inline volatile uint32_t* weir_team_words(void) { return (volatile uint32_t*)WEIR_TEAM_BASE + 1; }

// Turns put a team's output in order. It starts at turn 0, and every turn must be waited for and passed on.
static inline void weir_turn_wait(uint32_t turn) {
  for (uint32_t present = WEIR_REGISTER(WEIR_TEAM_BASE, 0); present != turn;)
    present = weir_wait_while(&WEIR_REGISTER(WEIR_TEAM_BASE, 0), present);
  __asm__ volatile("" : : : "memory");
}

static inline void weir_turn_pass(uint32_t turn) {
  __asm__ volatile("" : : : "memory");
  WEIR_REGISTER(WEIR_TEAM_BASE, 0) = turn + 1;
}

// Fast memory that all handlers of the node share, and that starts as zero. Atomics and weir_wait_while() work on it.
static inline void* weir_scratchpad(void) { return (void*)WEIR_SCRATCHPAD_BASE; }
static inline uint32_t weir_scratchpad_bytes(void) { return WEIR_HANDLER_REGISTER(SCRATCHPAD_BYTES); }

// ---- Sending
// Data in the arguments or the stream goes out with no copy, and must lie within the window. Each call stalls while
// the way out is full. A message is any number of parts, of which the last is sent without "_part".

// Room to build one packet, which then goes out with no copy. Any send leaves its contents undefined.
static inline void* weir_send_buffer(void) { return (void*)WEIR_SEND_BASE; }

void weir_send(weir_node to, uint16_t queue, const void* data, uint32_t length);
void weir_send_part(weir_node to, uint16_t queue, const void* data, uint32_t length);

// To the queue that the invoker named.
void weir_reply(const void* data, uint32_t length);
void weir_reply_part(const void* data, uint32_t length);

// Sends a message of at most one MTU to a packet handler, which may forward it to queue `queue` of node `to`.
void weir_send_through(struct weir_handler handler, weir_node to, uint16_t queue, const void* data, uint32_t length);

// Starts a handler, here or on another node, on a CPU or WEIR_ANY_CPU. The arguments must fit the MTU.
void weir_invoke(struct weir_handler handler, uint8_t cpu, const void* args, uint32_t length);
void weir_invoke_with_queue(struct weir_handler handler, uint8_t cpu, uint16_t reply_queue, const void* args,
                            uint32_t length);

// Fills another handler's stream, which must be WEIR_OPEN_ENDED, and stalls while that has no room. The first position
// is 0, and each call must start where the last one stopped. weir_feed_end() makes that position the stream's length.
void weir_feed(struct weir_stream_name to, uint32_t position, const void* data, uint32_t length);
void weir_feed_end(struct weir_stream_name to, uint32_t position);

void weir_write(const struct weir_file* file, uint64_t offset, const void* data, uint32_t length);

// Has the file's storage node send the invoker an empty message, once all that was written before is on its disks.
void weir_reply_when_written(const struct weir_file* file);

// ---- Forwarding

// The node for which the message is bound. That is the invoker, unless it came from weir_send_through() or a source of
// traffic. weir_redirect() changes it, and the queue there.
static inline weir_node weir_destination(void) { return (weir_node)WEIR_HANDLER_REGISTER(BOUND_FOR); }
static inline void weir_redirect(weir_node to, uint16_t queue) {
  WEIR_HANDLER_REGISTER(BOUND_FOR) = to | (uint32_t)queue << 16;
}

// As weir_send() and weir_send_part(), to where the message is bound. To shorten it, forward less; to lengthen it,
// forward parts.
void weir_forward(const void* data, uint32_t length);
void weir_forward_part(const void* data, uint32_t length);

WEIR_END_C
