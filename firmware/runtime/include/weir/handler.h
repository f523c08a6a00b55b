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

// A rule may also name a header handler and a completion handler, and its packet handler is then the payload handler.
// The first runs alone, and sees the message's first packet. The payload handler then runs for every packet, on any
// CPUs at once. The last runs when all those have returned.
#define WEIR_HEADER_HANDLER(name, first_packet, length) WEIR_HANDLER(name, first_packet, length)
#define WEIR_PAYLOAD_HANDLER(name, packet, length) WEIR_HANDLER(name, packet, length)
#define WEIR_COMPLETION_HANDLER(name) WEIR_HANDLER(name, void)

// WEIR_TIMER_HANDLER(expire, uint32_t key) { ... }
#define WEIR_TIMER_HANDLER(name, key)                                         \
  static void weir_on_##name(key);                                            \
  WEIR_HANDLER(name, const uint32_t* weir_key) { weir_on_##name(*weir_key); } \
  static void weir_on_##name(key)

// For a handler that is named before its definition, or in another file.
#ifdef __cplusplus
#define WEIR_DECLARE_HANDLER(name) extern "C" const struct weir_entry_of_##name weir_entry_##name
#else
#define WEIR_DECLARE_HANDLER(name) extern const struct weir_entry_of_##name weir_entry_##name
#endif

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

// A handler of any image on this node. It ends the run if there is none. Nodes with the same images agree on IDs.
struct weir_handler weir_handler_named(const char* name);

// The VALUE of NAME=VALUE in the node's `settings`, or else `otherwise`. It searches, so call it at start-up.
const char* weir_setting(const char* name, const char* otherwise);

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
  WEIR_BARRIER();
  WEIR_HANDLER_REGISTER(RELEASE) = (uint32_t)(uintptr_t)end;
  WEIR_BARRIER();
}

// For a handler that stops early: frees all that it holds of its stream, and drops what is still to come.
static inline void weir_release_all(void) { weir_release((const void*)WEIR_STREAM_END); }

// Waits until the stream's first `end` bytes have come, or all that it has, and returns how many that is. They must lie
// within the window. An open-ended stream needs this, since its length is known only once it has ended.
static inline uint32_t weir_stream_await(uint32_t end) {
  WEIR_HANDLER_REGISTER(AWAIT) = end;
  WEIR_BARRIER();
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
  WEIR_BARRIER();
}

static inline void weir_turn_pass(uint32_t turn) {
  WEIR_BARRIER();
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

// The node for which the message is bound. That is the invoker, unless it came by a rule, from weir_send_through() or
// from a source of traffic. weir_redirect() changes it, and the queue there.
static inline weir_node weir_destination(void) { return (weir_node)WEIR_HANDLER_REGISTER(BOUND_FOR); }
static inline void weir_redirect(weir_node to, uint16_t queue) {
  WEIR_HANDLER_REGISTER(BOUND_FOR) = to | (uint32_t)queue << 16;
}

// As weir_send() and weir_send_part(), to where the message is bound. To shorten it, forward less; to lengthen it,
// forward parts.
void weir_forward(const void* data, uint32_t length);
void weir_forward_part(const void* data, uint32_t length);

// The node's ports are numbered from 0, in the order of their links. A NIC also has WEIR_HOST_PORT.
static inline uint32_t weir_ports(void) { return WEIR_HANDLER_REGISTER(PORTS); }
weir_node weir_neighbour(uint32_t port);
// Where the message came in, or WEIR_NO_PORT if it began on this node.
static inline uint32_t weir_ingress(void) { return WEIR_HANDLER_REGISTER(INGRESS); }
// Forwards by that port, whatever the routes say. If it leads to a node that is no switch, that becomes the
// destination.
static inline void weir_set_egress(uint32_t port) { WEIR_HANDLER_REGISTER(EGRESS) = port; }

// Whether a switch has marked the message, because it met a long queue. What is forwarded keeps the mark.
static inline bool weir_is_congested(void) { return (WEIR_HANDLER_REGISTER(MARKS) & WEIR_CONGESTED) != 0; }

// A run that a datagram, a timer or the start-up began sends datagrams, which the network may lose. Any other run's
// messages are reliable. This changes that for the rest of the run.
static inline void weir_set_reliable(bool is_reliable) {
  WEIR_HANDLER_REGISTER(MARKS) = (WEIR_HANDLER_REGISTER(MARKS) & ~WEIR_DATAGRAM) | (is_reliable ? 0 : WEIR_DATAGRAM);
}

// ---- Messages of several packets, which a rule has matched

// Where this packet lies in its message. In a completion handler, that is the message's length.
static inline uint32_t weir_message_offset(void) { return WEIR_HANDLER_REGISTER(OFFSET); }
static inline bool weir_is_last_packet(void) { return WEIR_HANDLER_REGISTER(IS_LAST) != 0; }

// Fast memory that the runs of one message share, and that starts as zero.
#define WEIR_MESSAGE_STATE_BYTES WEIR_TEAM_BYTES
static inline void* weir_message_state(void) { return (void*)WEIR_TEAM_BASE; }

// ---- Keeping a message
// A kept buffer has an address of its own, at which every handler of the node can read, change and send it.

// Keeps this run's message or arguments beyond its return. Null if the node has kept weir_most_kept() already.
static inline void* weir_keep(void) {
  WEIR_BARRIER();
  return (void*)(uintptr_t)WEIR_HANDLER_REGISTER(KEEP);
}
static inline uint32_t weir_most_kept(void) { return WEIR_HANDLER_REGISTER(MOST_KEPT); }
uint32_t weir_kept_length(const void* kept);

// Frees the buffer.
static inline void weir_discard(const void* kept) {
  WEIR_BARRIER();
  WEIR_HANDLER_REGISTER(DISCARD) = (uint32_t)(uintptr_t)kept;
  WEIR_BARRIER();
}

// Forwards these bytes of a kept buffer as its own run would have, and frees it.
void weir_forward_kept(const void* data, uint32_t length);

// ---- Time

// Simulated time in nanoseconds, which is the same on all nodes.
static inline uint64_t weir_now(void) {
  const uint32_t low = WEIR_HANDLER_REGISTER(NOW);
  return (uint64_t)WEIR_HANDLER_REGISTER(NOW + 4) << 32 | low;
}

// A timer is known by its WEIR_TIMER_HANDLER and a key of 32 bits, which that handler gets. Starting one that is
// running moves it. Each returns whether it was running; if not, its handler may have started already.
#define weir_timer_start(handler, key, delay_ns) WEIR_COMMAND_TIMER(WEIR_TIMER_ONCE, handler, key, delay_ns)
#define weir_timer_repeat(handler, key, period_ns) WEIR_COMMAND_TIMER(WEIR_TIMER_REPEAT, handler, key, period_ns)
#define weir_timer_cancel(handler, key) WEIR_COMMAND_TIMER(WEIR_TIMER_CANCEL, handler, key, 0)

#define WEIR_COMMAND_TIMER(command, handler, key, nanoseconds) \
  weir_command_timer((uint32_t)(command) | weir_id_of_entry(&weir_entry_##handler), key, nanoseconds)
bool weir_command_timer(uint32_t command, uint32_t key, uint64_t nanoseconds);
uint8_t weir_id_of_entry(const void* entry);

// ---- Locks
// A run that waits for one gives up its CPU, and waiters get it in the order in which they came. Zero is unlocked.

struct weir_mutex {
  uint32_t users;
};

void weir_lock(struct weir_mutex* lock);
bool weir_try_lock(struct weir_mutex* lock);
void weir_unlock(struct weir_mutex* lock);

// ---- The host's memory, on a NIC
// A handler reaches only the regions that its host's program has registered. Anything else is a fault.

// 0 if the region is not registered.
uint32_t weir_host_bytes(uint32_t region);
// Does not wait. The host gets no later message before these bytes are in its memory.
void weir_host_write(uint32_t region, uint32_t offset, const void* data, uint32_t length);
// Waits for the bytes. Both use the send buffer, unless the data to be written is in a data buffer already.
void weir_host_read(uint32_t region, uint32_t offset, void* to, uint32_t length);

WEIR_END_C
