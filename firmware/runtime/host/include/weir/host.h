// The library of a host program, which starts at main() and has the C library besides.
#pragma once

#include <weir/abi/adapter.h>
#include <weir/common.h>

WEIR_BEGIN_C

// ---- The system

weir_node weir_self(void);
uint32_t weir_mtu(void);

// The neighbour of `from` on its route to another node.
weir_node weir_next_hop(weir_node from, weir_node to);

struct weir_switch {
  weir_node node;
  bool is_active;  // it can run handlers
};

// The switches that are linked to a node, from `index` 0 on. False past the last.
bool weir_switch_beside(weir_node node, uint32_t index, struct weir_switch* found);

// ---- Results. None of these takes simulated time beyond the call.

// With several hosts, the measured region runs from the first begin to the last end.
void weir_measure_begin(void);
void weir_measure_end(void);
void weir_metric_real(const char* name, double amount);

// Appends to a file in the folder of --out.
void weir_output(const char* name, const void* data, size_t length);

// Simulated time in nanoseconds, which is the same on all nodes.
uint64_t weir_time_ns(void);
static inline uint64_t weir_now(void) { return weir_time_ns(); }

// The timer, which reads the same on all hosts. Sleeping counts as idle, and ends at once if the tick has passed.
uint64_t weir_ticks(void);
void weir_sleep_until(uint64_t tick);

// ---- Requests
// Each *_start function returns at once. The request and its data must then stay put until it is done.

struct weir_request {
  __attribute__((aligned(64))) volatile struct weir_work work;
};

struct weir_outcome {
  uint32_t length;
  weir_node source;
  bool more;       // the buffer is full, and the queue's next receive gets the rest of the message
  bool congested;  // a switch has marked the message
  bool cancelled;
};

bool weir_is_done(const struct weir_request* request);

// On a host with a NIC, once a request is done: the Internet checksum (RFC 1071) of the data that it moved, to be
// stored as it is.
static inline uint16_t weir_checksum(const struct weir_request* request) {
  return (uint16_t)~request->work.outcome.checksum;
}

// weir_wait() sleeps, which counts as idle. weir_poll() spins, which notices sooner and counts as busy.
struct weir_outcome weir_wait(const struct weir_request* request);
struct weir_outcome weir_poll(const struct weir_request* request);

// Sleeps until one is done, and returns its index. Null entries are passed over.
size_t weir_wait_any(struct weir_request* const* requests, size_t count);

// These give up once weir_now() has reached the deadline, and leave the requests as they are. The first says whether
// the request is done, and the second returns `count` if none is.
bool weir_wait_until(const struct weir_request* request, uint64_t deadline_ns);
size_t weir_wait_any_until(struct weir_request* const* requests, size_t count, uint64_t deadline_ns);

// Takes back a receive that no message has met, which is then done and `cancelled`. If this is false, the request goes
// on as before. A send cannot be taken back.
bool weir_cancel(struct weir_request* request);

// ---- Messages
// A queue is a number below WEIR_USER_QUEUES that sender and receiver agree on. Messages from one sender to one queue
// keep their order, unless faulty links or handlers change it. `to` may be a multicast group.

// A message that fits one packet is a datagram, which a faulty link or a full queue may lose. With this, those that the
// program sends from now on are reliable, as longer ones always are.
void weir_set_reliable(bool is_reliable);

void weir_send_start(struct weir_request* request, weir_node to, uint16_t queue, const void* data, uint32_t length);
void weir_send(weir_node to, uint16_t queue, const void* data, uint32_t length);

// `from` may be WEIR_ANY_NODE.
void weir_receive_start(struct weir_request* request, weir_node from, uint16_t queue, void* buffer, uint32_t capacity);
struct weir_outcome weir_receive(weir_node from, uint16_t queue, void* buffer, uint32_t capacity);

// False if nothing has begun to arrive by the deadline. The receive is then cancelled.
bool weir_receive_until(weir_node from, uint16_t queue, void* buffer, uint32_t capacity, uint64_t deadline_ns,
                        struct weir_outcome* outcome);

// ---- Memory for the handlers of this host's NIC
// `region` is a number below WEIR_HOST_REGIONS, and `rights` WEIR_MAY_READ, WEIR_MAY_WRITE or both. Each returns when
// the NIC knows, and all that its handlers wrote before is in memory.

void weir_register_memory(uint32_t region, void* memory, uint32_t length, uint32_t rights);
static inline void weir_unregister_memory(uint32_t region) { weir_register_memory(region, NULL, 0, 0); }

// ---- Files
// A read or write of host memory is charged the operating system's time. A read is short at the end of the file.

bool weir_open(struct weir_file* file, weir_node storage, const char* name);
// Opens it, after making it if it is not there.
bool weir_create(struct weir_file* file, weir_node storage, const char* name);

void weir_read_start(struct weir_request* request, const struct weir_file* file, uint64_t offset, void* buffer,
                     uint32_t length);
uint32_t weir_read(const struct weir_file* file, uint64_t offset, void* buffer, uint32_t length);

// A write is done when its data has left host memory. weir_sync() waits until all that is on the disks.
void weir_write_start(struct weir_request* request, const struct weir_file* file, uint64_t offset, const void* data,
                      uint32_t length);
void weir_write(const struct weir_file* file, uint64_t offset, const void* data, uint32_t length);
void weir_sync(const struct weir_file* file);

// ---- Handlers

// Asks the node's kernel, and so also waits for it to boot.
bool weir_find_handler(struct weir_handler* handler, weir_node node, const char* name);

// Sends a message of at most one MTU to a packet handler, which may forward it to queue `queue` of node `to`.
void weir_send_through_start(struct weir_request* request, struct weir_handler handler, weir_node to, uint16_t queue,
                             const void* data, uint32_t length);
void weir_send_through(struct weir_handler handler, weir_node to, uint16_t queue, const void* data, uint32_t length);

enum weir_placement {
  WEIR_ON_ANY_CPU = 0,
  WEIR_ON_CPU,  // the one numbered `cpu`; or, with `cpu = WEIR_TEAM_OF(n)`, a team on the n that have least to do
  WEIR_DEALT,   // one invocation on each of the first `cpus`; block i of the stream goes to CPU i % cpus
};

// One invocation. Members that are left zero mean: any CPU, no stream, replies to queue 0.
struct weir_call {
  struct weir_handler handler;
  uint16_t reply_queue;
  uint64_t stream_length;  // at most WEIR_MAX_STREAM_BYTES
  enum weir_placement placement;
  uint8_t cpu;
  uint8_t cpus;
  uint32_t block;

  uint64_t stream_name;  // set by weir_invoke()
};

// The `stream_length` of a stream that a handler fills, and ends where it likes.
#define WEIR_OPEN_ENDED WEIR_MAX_STREAM_BYTES

// For the arguments of that handler. The call must have been invoked, and not be WEIR_DEALT.
static inline struct weir_stream_name weir_stream_of(const struct weir_call* call) {
  const struct weir_stream_name name = {call->handler.node, (uint8_t)call->stream_name,
                                        (uint32_t)(call->stream_name >> 8)};
  return name;
}

// The arguments must fit the MTU. weir_invoke() returns once they have left host memory.
void weir_invoke(struct weir_call* call, const void* args, uint32_t length);
// Not for WEIR_DEALT.
void weir_invoke_start(struct weir_request* request, struct weir_call* call, const void* args, uint32_t length);

// These fill the call's stream from `position`, in any order, each byte once. Data moves when all before it has, and
// the handler has room. weir_stream_read() returns at once: its data goes from the disks to the handler.
void weir_stream_read(const struct weir_call* call, uint32_t position, const struct weir_file* file, uint64_t offset,
                      uint32_t length);
// Not for WEIR_DEALT.
void weir_stream_write_start(struct weir_request* request, const struct weir_call* call, uint32_t position,
                             const void* data, uint32_t length);
void weir_stream_write(const struct weir_call* call, uint32_t position, const void* data, uint32_t length);

WEIR_END_C
