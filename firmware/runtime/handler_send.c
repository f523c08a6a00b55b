// Drives the send unit.
#include <string.h>

#include <weir/handler.h>

#include "data_buffers.h"
#include "requests.h"

// By shifts, since a union would take the fields through the stack. The send unit fills in the source.
static inline void set_header(struct weir_header header) {
  WEIR_HANDLER_REGISTER(SEND_HEADER) = header.destination;
  WEIR_HANDLER_REGISTER(SEND_HEADER + 8) = header.address;
  WEIR_HANDLER_REGISTER(SEND_HEADER + 12) = header.tag | (uint32_t)header.handler << 16 | (uint32_t)header.cpu << 24;
}

// The rest of the header is as it was last set.
static inline void launch(uint8_t kind, uint8_t serial, const void* data, uint32_t length) {
  data = in_data_buffer_or_copied(data, length);
  WEIR_BARRIER();
  WEIR_HANDLER_REGISTER(SEND_FROM) = (uint32_t)(uintptr_t)data;
  WEIR_HANDLER_REGISTER(SEND_HEADER + 4) = length | (uint32_t)kind << 16 | (uint32_t)serial << 24;
  WEIR_BARRIER();
}

static void send_packet(struct weir_header header, const void* data, uint32_t length) {
  if (length > weir_mtu()) weir_fail("a handler's arguments must fit the MTU");
  set_header(header);
  launch(header.kind, header.serial, data, length);
}

__attribute__((noinline)) static void cut_into_packets(const char* data, uint32_t length, uint8_t last_kind) {
  for (const uint32_t mtu = weir_mtu(); length > mtu; data += mtu, length -= mtu)
    launch(WEIR_KIND_MESSAGE, 0, data, mtu);
  launch(last_kind, 0, data, length);
}

// One packet from a data buffer is the common case, and needs no stack.
static inline void send_message(weir_node to, uint16_t queue, const char* data, uint32_t length, uint8_t last_kind) {
  set_header(message_header(to, queue));
  if (length <= weir_mtu() && in_data_buffer(data)) {
    launch(last_kind, 0, data, length);
  } else {
    cut_into_packets(data, length, last_kind);
  }
}

void weir_send(weir_node to, uint16_t queue, const void* data, uint32_t length) {
  send_message(to, queue, data, length, WEIR_KIND_MESSAGE_END);
}

void weir_send_part(weir_node to, uint16_t queue, const void* data, uint32_t length) {
  if (length != 0) send_message(to, queue, data, length, WEIR_KIND_MESSAGE);
}

void weir_reply(const void* data, uint32_t length) { weir_send(weir_source(), weir_reply_queue(), data, length); }

void weir_reply_part(const void* data, uint32_t length) {
  weir_send_part(weir_source(), weir_reply_queue(), data, length);
}

static inline void forward_packet(const void* data, uint32_t length, uint8_t kind) {
  WEIR_BARRIER();
  WEIR_HANDLER_REGISTER(SEND_FROM) = (uint32_t)(uintptr_t)data;
  WEIR_HANDLER_REGISTER(FORWARD) = length | (uint32_t)kind << 16;
  WEIR_BARRIER();
}

__attribute__((noinline)) static void forward_in_packets(const char* data, uint32_t length, uint8_t last_kind) {
  const uint32_t mtu = weir_mtu();
  do {
    const uint32_t count = weir_min(length, mtu);
    const void* from = in_data_buffer_or_copied(data, count);
    data += count;
    length -= count;
    forward_packet(from, count, length == 0 ? last_kind : WEIR_KIND_MESSAGE);
  } while (length != 0);
}

void weir_forward(const void* data, uint32_t length) {
  if (__builtin_expect(data != (const void*)WEIR_ARGS_BASE, 0))
    return forward_in_packets(data, length, WEIR_KIND_MESSAGE_END);
  WEIR_BARRIER();
  WEIR_HANDLER_REGISTER(FORWARD_MESSAGE) = length;
  WEIR_BARRIER();
}

void weir_forward_part(const void* data, uint32_t length) {
  if (length != 0) forward_in_packets(data, length, WEIR_KIND_MESSAGE);
}

void weir_send_through(struct weir_handler handler, weir_node to, uint16_t queue, const void* data, uint32_t length) {
  send_packet(packet_header(handler, to, queue), data, length);
}

void weir_invoke_with_queue(struct weir_handler handler, uint8_t cpu, uint16_t reply_queue, const void* args,
                            uint32_t length) {
  send_packet(
      (struct weir_header){
          .destination = handler.node, .kind = WEIR_KIND_INVOKE, .tag = reply_queue, .handler = handler.id, .cpu = cpu},
      args, length);
}

void weir_invoke(struct weir_handler handler, uint8_t cpu, const void* args, uint32_t length) {
  weir_invoke_with_queue(handler, cpu, 0, args, length);
}

void weir_write(const struct weir_file* file, uint64_t offset, const void* data, uint32_t length) {
  const uint32_t mtu = weir_mtu();
  for (uint32_t at = 0; at < length; at += mtu) {
    send_packet(disk_write_header(file, offset + at), (const char*)data + at, weir_min(mtu, length - at));
  }
}

static void feed_packet(struct weir_stream_name to, uint32_t position, const void* data, uint32_t length) {
  WEIR_HANDLER_REGISTER(SEND_HEADER) = to.node;
  WEIR_HANDLER_REGISTER(SEND_HEADER + 8) = WEIR_STREAM_BASE + position;
  WEIR_HANDLER_REGISTER(SEND_HEADER + 12) = to.high;
  launch(WEIR_KIND_STREAM, (uint8_t)to.low, data, length);
}

void weir_feed(struct weir_stream_name to, uint32_t position, const void* data, uint32_t length) {
  if (length > WEIR_MAX_STREAM_BYTES - position) weir_fail("a stream is longer than the limit of 1.75 GiB");
  for (uint32_t at = position, end = 0; at < position + length; at = end) {
    end = weir_min(weir_buffer_end(at), position + length);
    feed_packet(to, at, (const char*)data + (at - position), end - at);
  }
}

void weir_feed_end(struct weir_stream_name to, uint32_t position) { feed_packet(to, position, NULL, 0); }

void weir_stream_take(void* to, uint32_t position, uint32_t length) {
  weir_release(weir_stream() + position);
  for (uint32_t at = position, end = 0; at < position + length; at = end) {
    end = weir_min(weir_buffer_end(at), position + length);
    memcpy((char*)to + (at - position), weir_stream() + at, end - at);
    weir_release(weir_stream() + end);
  }
}

void weir_stream_read(uint32_t position, const struct weir_file* file, uint64_t offset, uint32_t length) {
  const uint64_t name = WEIR_HANDLER_REGISTER(STREAM_NAME) | (uint64_t)WEIR_HANDLER_REGISTER(STREAM_NAME + 4) << 32;
  const struct weir_header to = stream_header((weir_node)WEIR_HANDLER_REGISTER(NODE), name, position);
  const struct weir_disk_request request = disk_read(to, file, offset, length);
  send_packet(disk_request_header(file->node), &request, sizeof request);
}

void weir_reply_when_written(const struct weir_file* file) {
  const struct weir_disk_request request = {.to = message_header(weir_source(), weir_reply_queue()),
                                            .operation = WEIR_DISK_SYNC};
  send_packet(disk_request_header(file->node), &request, sizeof request);
}
