// Segmentation. The interface gathers each frame from a header here and a part of a buffer.
#include "checksum.h"
#include "memory.h"
#include "tcp_state.h"

#define QUEUE_BYTES (2 * PIECE_BYTES)  // at which a writer is throttled, until half has left
#define BURST_SEGMENTS 12              // a piece, in segments of the usual size

struct tcp_buffer {
  struct tcp_buffer* next;
  uint16_t length;
  uint16_t sent;
  uint16_t users;  // its connection while some is unsent, and bursts
  uint16_t sum_count;
  uint16_t sums[BURST_SEGMENTS];  // of its first segments, if it was summed as it was copied
  _Alignas(LINE_BYTES) char data[];
};

// Frames that are posted together, with one event when the last has left.
struct burst {
  struct action departure;
  struct tcp_connection* connection;
  struct tcp_buffer* buffer;
  uint32_t bytes;
  struct headers headers[BURST_SEGMENTS];
};

struct control {
  struct action departure;
  struct headers headers;
  uint8_t option[4];
};

static struct pool small_buffers, large_buffers, bursts, controls;

// `sum` covers the `length` bytes that follow the fixed headers, of which `option_bytes` are options.
static inline void fill_headers(struct headers* headers, const struct route* route, uint32_t flags, uint32_t sequence,
                                uint32_t acknowledged, uint32_t window, uint32_t option_bytes, uint32_t length,
                                uint32_t sum) {
  const uint32_t words = (TCP_HEADER_BYTES + option_bytes) / 4 << 4;
  const uint32_t tcp_bytes = TCP_HEADER_BYTES + length;
  *headers = route->headers;
  headers->ip_length = swap16(IP_HEADER_BYTES + tcp_bytes);
  headers->ip_checksum = swap16(~(uint32_t)fold(route->ip_sum + IP_HEADER_BYTES + tcp_bytes));
  headers->sequence = swap32(sequence);
  headers->acknowledged = swap32(acknowledged);
  headers->words = (uint8_t)words;
  headers->flags = (uint8_t)flags;
  headers->window = swap16(window);
  headers->tcp_checksum = swap16(~(uint32_t)fold((uint64_t)route->tcp_sum + tcp_bytes + sequence + acknowledged +
                                                 (words << 8 | flags) + window + sum));
}

static struct weir_command frame_command(const struct tcp* tcp, const struct headers* headers) {
  return (struct weir_command){.operation = WEIR_SEND_FRAME,
                               .device = layout.interfaces[tcp->interface],
                               .length = FRAME_HEADER_BYTES,
                               .from = place_of(headers->to_mac)};
}

// ---- Segments without data

static void free_control(struct action* action, const struct weir_event* event) {
  (void)event;
  pool_give(&controls, OWNER_OF(action, struct control, departure));
}

static void send_empty(const struct tcp* tcp, const struct route* route, uint32_t flags, uint32_t sequence,
                       uint32_t acknowledged, uint32_t window) {
  struct control* control = pool_take(&controls, sizeof *control);
  *control = (struct control){.departure.run = free_control,
                              .option = {TCP_OPTION_MSS, 4, TCP_LARGEST_SEGMENT >> 8, TCP_LARGEST_SEGMENT & 0xff}};
  const uint32_t option_bytes = flags & TCP_SYN ? sizeof control->option : 0;
  fill_headers(&control->headers, route, flags, sequence, acknowledged, window, option_bytes, option_bytes,
               option_bytes ? checksum(control->option, option_bytes) : 0);
  struct weir_command command = frame_command(tcp, &control->headers);
  command.length += option_bytes;
  command.signals[0] = signal_for(this_hart(), &control->departure);
  post(&command);
}

void send_control(const struct tcp* tcp, const struct route* route, uint32_t flags, uint32_t sequence,
                  uint32_t acknowledged) {
  send_empty(tcp, route, flags, sequence, acknowledged, flags & TCP_RST ? 0 : TCP_WINDOW_BYTES);
}

// Every segment acknowledges all that has come, and tells the window.
static uint32_t advertise(struct tcp_connection* connection) {
  connection->owes_ack = false;
  connection->advertised_edge = connection->receive_edge;
  return connection->receive_edge - connection->receive_next;
}

static bool owes_window(const struct tcp_connection* connection) {
  return !connection->peer_has_ended && connection->receive_edge != connection->advertised_edge &&
         (int32_t)(connection->advertised_edge - connection->receive_next) < TCP_WINDOW_BYTES / 2;
}

// ---- Buffers

static struct pool* pool_for(uint32_t length) { return length <= HEAD_BYTES ? &small_buffers : &large_buffers; }

void tcp_release_buffer(struct tcp_buffer* buffer) {
  if (--buffer->users == 0) pool_give(pool_for(buffer->length), buffer);
}

void drop_unsent(struct tcp_connection* connection) {
  for (struct tcp_buffer* buffer; (buffer = connection->first_unsent);) {
    connection->first_unsent = buffer->next;
    tcp_release_buffer(buffer);
  }
}

struct tcp_buffer* tcp_buffer(struct tcp_connection* connection, uint32_t length) {
  if (connection->is_over) return NULL;
  struct tcp_buffer* buffer = pool_take_or(pool_for(length), allocate_if_plenty,
                                           sizeof *buffer + (length <= HEAD_BYTES ? HEAD_BYTES : PIECE_BYTES));
  if (!buffer) {
    send_control(connection->tcp, &connection->route, TCP_RST, connection->send_next, 0);
    connection_end(connection);
    return NULL;
  }
  *buffer = (struct tcp_buffer){.length = (uint16_t)length, .users = 1};
  return buffer;
}

void* tcp_buffer_data(struct tcp_buffer* buffer) { return buffer->data; }

void tcp_queue(struct tcp_connection* connection, struct tcp_buffer* buffer) {
  if (connection->is_over) {
    tcp_release_buffer(buffer);
    return;
  }
  *(connection->first_unsent ? &connection->last_unsent->next : &connection->first_unsent) = buffer;
  connection->last_unsent = buffer;
  connection->queued_bytes += buffer->length;
}

void tcp_write(struct tcp_connection* connection, const void* data, uint32_t length) {
  struct tcp_buffer* buffer = length > 0 ? tcp_buffer(connection, length) : NULL;
  if (!buffer) return;
  for (uint32_t at = 0; at < length; at += connection->segment_bytes) {
    const uint32_t bytes = weir_min(length - at, (uint32_t)connection->segment_bytes);
    const uint16_t sum = copy_and_checksum(buffer->data + at, (const char*)data + at, bytes);
    if (buffer->sum_count < BURST_SEGMENTS) buffer->sums[buffer->sum_count++] = sum;
  }
  tcp_queue(connection, buffer);
}

// ---- Segments with data

static bool wire_has_enough(const struct tcp* tcp) { return tcp->posted_bytes > PIECE_BYTES + HEAD_BYTES; }

void tcp_wait_for_wire(struct tcp_connection* connection) {
  struct tcp* tcp = connection->tcp;
  if (!wire_has_enough(tcp)) return;
  struct thread* thread = this_thread();
  thread->next = NULL;
  *(tcp->first_waiting ? &tcp->last_waiting->next : &tcp->first_waiting) = thread;
  tcp->last_waiting = thread;
  thread_block();
}

static void resume_writers(struct tcp* tcp) {
  for (struct thread* thread; (thread = tcp->first_waiting) && !wire_has_enough(tcp);) {
    tcp->first_waiting = thread->next;
    thread_resume(thread);
  }
}

static void finish_burst(struct action* action, const struct weir_event* event) {
  (void)event;
  struct burst* burst = OWNER_OF(action, struct burst, departure);
  struct tcp_connection* connection = burst->connection;
  connection->queued_bytes -= burst->bytes;
  connection->bursts--;
  connection->tcp->posted_bytes -= burst->bytes;
  tcp_release_buffer(burst->buffer);
  pool_give(&bursts, burst);
  if (connection->is_throttled && connection->queued_bytes <= QUEUE_BYTES / 2) {
    connection->is_throttled = false;
    connection_tell(connection, MESSAGE_WRITABLE, NULL, 0);
  }
  connection_free_if_done(connection);
  resume_writers(connection->tcp);
}

// The window cuts a segment short only when no acknowledgment is to come that might widen it.
static uint32_t next_burst_bytes(const struct tcp_connection* connection) {
  const struct tcp_buffer* buffer = connection->first_unsent;
  if (!buffer || !is_after(connection->send_edge, connection->send_next)) return 0;
  const uint32_t window = connection->send_edge - connection->send_next;
  const uint32_t wanted =
      weir_min((uint32_t)(buffer->length - buffer->sent), BURST_SEGMENTS * (uint32_t)connection->segment_bytes);
  if (wanted <= window) return wanted;
  if (window >= connection->segment_bytes) return window - window % connection->segment_bytes;
  return connection->send_acknowledged == connection->send_next ? window : 0;
}

static uint16_t sum_of(const struct tcp_buffer* buffer, uint32_t at, uint32_t bytes, uint32_t segment_bytes) {
  const bool is_whole = bytes == segment_bytes || at + bytes == buffer->length;
  if (at < buffer->sum_count * segment_bytes && is_whole && at % segment_bytes == 0)
    return buffer->sums[at / segment_bytes];
  return checksum(buffer->data + at, bytes);
}

static void send_burst(struct tcp_connection* connection, uint32_t bytes) {
  struct tcp_buffer* buffer = connection->first_unsent;
  struct burst* burst = pool_take(&bursts, sizeof *burst);
  burst->departure.run = finish_burst;
  burst->connection = connection;
  burst->buffer = buffer;
  burst->bytes = bytes;
  connection->bursts++;
  connection->tcp->posted_bytes += bytes;

  uint32_t at = buffer->sent;
  uint32_t sequence = connection->send_next;
  buffer->sent = (uint16_t)(at + bytes);
  connection->send_next += bytes;
  if (buffer->sent == buffer->length) {
    connection->first_unsent = buffer->next;
  } else {
    buffer->users++;
  }

  const uint32_t window = advertise(connection);
  struct weir_command command = frame_command(connection->tcp, burst->headers);
  for (struct headers* headers = burst->headers; at < buffer->sent; headers++) {
    const uint32_t length = weir_min(buffer->sent - at, (uint32_t)connection->segment_bytes);
    const bool is_last = at + length == buffer->sent;
    const uint32_t flags = is_last && next_burst_bytes(connection) == 0 ? TCP_ACK | TCP_PSH : TCP_ACK;
    fill_headers(headers, &connection->route, flags, sequence, connection->receive_next, window, 0, length,
                 sum_of(buffer, at, length, connection->segment_bytes));
    command.from = place_of(headers->to_mac);
    command.more = place_of(buffer->data + at);
    command.more_length = length;
    if (is_last) command.signals[0] = signal_for(this_hart(), &burst->departure);
    post(&command);
    at += length;
    sequence += length;
  }
}

void send_what_is_due(struct tcp_connection* connection) {
  for (uint32_t bytes; (bytes = next_burst_bytes(connection)) > 0;) send_burst(connection, bytes);
  const bool ends = connection->is_closed && !connection->first_unsent && !connection->has_sent_fin;
  if (!ends && !connection->owes_ack && !owes_window(connection)) return;
  send_empty(connection->tcp, &connection->route, ends ? TCP_ACK | TCP_FIN : TCP_ACK, connection->send_next,
             connection->receive_next, advertise(connection));
  connection->send_next += ends;
  connection->has_sent_fin |= ends;
}

bool tcp_push(struct tcp_connection* connection, uint32_t consumed) {
  if (connection->is_over) return false;
  connection->receive_edge += consumed;
  send_what_is_due(connection);
  connection->is_throttled = connection->queued_bytes >= QUEUE_BYTES;
  return !connection->is_throttled;
}
