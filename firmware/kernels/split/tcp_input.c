// What a received segment does, after RFC 9293 section 3.10.7.
#include "checksum.h"
#include "tcp_state.h"

#define HTTP_PORT 80
#define DEFAULT_SEGMENT_BYTES 536
#define SMALLEST_SEGMENT_BYTES 64

struct segment {
  const struct headers* headers;
  const uint8_t* data;  // the options end here
  uint32_t length;
  uint32_t sequence;
  uint32_t acknowledged;
  uint32_t flags;
};

static bool parse_frame(const void* frame, uint32_t frame_bytes, struct segment* segment) {
  const struct headers* headers = (const struct headers*)((const char*)frame - FRAME_GAP);
  if (frame_bytes < FRAME_HEADER_BYTES || headers->ether_type != swap16(ETHER_TYPE_IP) ||
      headers->version_and_words != IP_VERSION_AND_WORDS || headers->protocol != IP_PROTOCOL_TCP ||
      (swap16(headers->fragment) & ~IP_DONT_FRAGMENT) != 0)
    return false;
  const uint32_t ip_bytes = swap16(headers->ip_length);
  const uint32_t header_bytes = (uint32_t)(headers->words >> 4) * 4;
  if (header_bytes < TCP_HEADER_BYTES || ip_bytes < IP_HEADER_BYTES + header_bytes ||
      offsetof(struct headers, version_and_words) + ip_bytes > FRAME_GAP + frame_bytes)
    return false;
  const uint32_t tcp_bytes = ip_bytes - IP_HEADER_BYTES;
  // The addresses of the pseudo-header lie just before the segment.
  const uint32_t tcp_sum = checksum(&headers->from_address, 8 + tcp_bytes) + tcp_bytes + IP_PROTOCOL_TCP;
  if (checksum(&headers->version_and_words, IP_HEADER_BYTES) != 0xffff || fold(tcp_sum) != 0xffff) return false;
  *segment = (struct segment){.headers = headers,
                              .data = (const uint8_t*)headers + offsetof(struct headers, from_port) + header_bytes,
                              .length = tcp_bytes - header_bytes,
                              .sequence = swap32(headers->sequence),
                              .acknowledged = swap32(headers->acknowledged),
                              .flags = headers->flags};
  return true;
}

static uint32_t offered_segment_bytes(const struct segment* segment) {
  enum { END = 0, NOTHING = 1 };
  const uint8_t* option = (const uint8_t*)(segment->headers + 1);
  while (segment->data - option >= 4 && option[0] != END) {
    if (option[0] == TCP_OPTION_MSS && option[1] == 4) return (uint32_t)option[2] << 8 | option[3];
    option += option[0] == NOTHING || option[1] == 0 ? 1 : option[1];
  }
  return DEFAULT_SEGMENT_BYTES;
}

static void refuse(const struct tcp* tcp, const struct segment* segment) {
  if (segment->flags & TCP_RST) return;
  const struct route route = route_back(segment->headers);
  if (segment->flags & TCP_ACK) {
    send_control(tcp, &route, TCP_RST, segment->acknowledged, 0);
  } else {
    const uint32_t controls = !!(segment->flags & TCP_SYN) + !!(segment->flags & TCP_FIN);
    send_control(tcp, &route, TCP_RST | TCP_ACK, 0, segment->sequence + segment->length + controls);
  }
}

static bool accept(struct tcp* tcp, const struct segment* segment) {
  if ((segment->flags & (TCP_SYN | TCP_ACK | TCP_RST)) != TCP_SYN || segment->headers->to_port != swap16(HTTP_PORT))
    return false;
  const uint32_t offered = offered_segment_bytes(segment);
  struct tcp_connection* connection = offered >= SMALLEST_SEGMENT_BYTES ? connection_open(tcp, segment->headers) : NULL;
  if (!connection) return false;
  // Whole words, so that each segment of a buffer starts on one.
  connection->segment_bytes = (uint16_t)(weir_min(offered, (uint32_t)TCP_LARGEST_SEGMENT) / 8 * 8);
  const uint32_t initial = tcp->next_initial_sequence += 0x9e3779b9;
  connection->send_acknowledged = initial;
  connection->send_edge = connection->send_next = initial + 1;
  connection->receive_next = segment->sequence + 1;
  connection->advertised_edge = connection->receive_edge = connection->receive_next + TCP_WINDOW_BYTES;
  send_control(tcp, &connection->route, TCP_SYN | TCP_ACK, initial, connection->receive_next);
  return true;
}

static void take_acknowledgment(struct tcp_connection* connection, const struct segment* segment) {
  if (is_after(connection->send_acknowledged, segment->acknowledged)) return;
  connection->send_acknowledged = segment->acknowledged;
  connection->send_edge = segment->acknowledged + swap16(segment->headers->window);
}

static void take_data(struct tcp_connection* connection, const struct segment* segment) {
  const bool ends = segment->flags & TCP_FIN;
  if (segment->length == 0 && !ends) return;
  connection->owes_ack = true;
  if (connection->peer_has_ended) return;
  const uint32_t length = weir_min(segment->length, connection->receive_edge - connection->receive_next);
  if (length > 0) connection_tell(connection, MESSAGE_RECEIVED, segment->data, length);
  connection->receive_next += length;
  if (connection->is_closed) connection->receive_edge += length;
  if (ends && length == segment->length) {
    connection->receive_next++;
    connection->receive_edge++;
    connection->peer_has_ended = true;
    connection_tell(connection, MESSAGE_ENDED, NULL, 0);
  }
}

static void take_segment(struct tcp_connection* connection, const struct segment* segment) {
  const bool is_next = segment->sequence == connection->receive_next;
  if (segment->flags & TCP_RST) {
    if (is_next) connection_end(connection);
    return;
  }
  if (!(segment->flags & (TCP_ACK | TCP_SYN))) return;
  if (!is_next || (segment->flags & TCP_SYN) || is_after(segment->acknowledged, connection->send_next)) {
    connection->owes_ack = true;
  } else if (!connection->is_established && segment->acknowledged != connection->send_next) {
    refuse(connection->tcp, segment);
  } else {
    if (!connection->is_established)
      connection_tell(connection, MESSAGE_OPENED, &segment->headers->to_address, sizeof(uint32_t));
    connection->is_established = true;
    take_acknowledgment(connection, segment);
    take_data(connection, segment);
  }
  send_what_is_due(connection);
  if (connection->peer_has_ended && connection->has_sent_fin && connection->send_acknowledged == connection->send_next)
    connection_end(connection);
}

void tcp_input(struct tcp* tcp, const void* frame, uint32_t length) {
  struct segment segment;
  if (!parse_frame(frame, length, &segment)) return;
  struct tcp_connection* connection = connection_find(tcp, segment.headers);
  if (connection) {
    take_segment(connection, &segment);
  } else if (!accept(tcp, &segment)) {
    refuse(tcp, &segment);
  }
}
