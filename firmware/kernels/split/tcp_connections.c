// The table of connections, and their lifetime.
#include <string.h>

#include "checksum.h"
#include "memory.h"
#include "tcp_state.h"

struct tcp* tcp_create(uint32_t interface, tcp_listener* listener) {
  struct tcp* tcp = allocate(sizeof *tcp);
  tcp->listener = listener;
  tcp->interface = interface;
  return tcp;
}

struct tcp_connection* tcp_connection(struct tcp* tcp, uint32_t number) { return &tcp->connections[number]; }

struct route route_back(const struct headers* received) {
  struct route route = {.headers = {.ether_type = swap16(ETHER_TYPE_IP),
                                    .version_and_words = IP_VERSION_AND_WORDS,
                                    .fragment = swap16(IP_DONT_FRAGMENT),
                                    .time_to_live = 64,
                                    .protocol = IP_PROTOCOL_TCP,
                                    .from_address = received->to_address,
                                    .to_address = received->from_address,
                                    .from_port = received->to_port,
                                    .to_port = received->from_port}};
  memcpy(route.headers.to_mac, received->from_mac, sizeof received->from_mac);
  memcpy(route.headers.from_mac, received->to_mac, sizeof received->to_mac);
  route.ip_sum = checksum(&route.headers.version_and_words, IP_HEADER_BYTES);
  const uint32_t addresses_and_ports = offsetof(struct headers, sequence) - offsetof(struct headers, from_address);
  route.tcp_sum = checksum(&route.headers.from_address, addresses_and_ports) + (uint32_t)IP_PROTOCOL_TCP;
  return route;
}

static struct tcp_connection** bucket_of(struct tcp* tcp, uint32_t address, uint16_t port) {
  return &tcp->buckets[((address ^ port) * 2654435761U >> 16) % TCP_BUCKETS];
}

struct tcp_connection* connection_find(struct tcp* tcp, const struct headers* received) {
  struct tcp_connection* each = *bucket_of(tcp, received->from_address, received->from_port);
  for (; each; each = each->next) {
    const struct headers* sent = &each->route.headers;
    if (sent->to_port == received->from_port && sent->to_address == received->from_address &&
        sent->from_port == received->to_port && sent->from_address == received->to_address)
      break;
  }
  return each;
}

struct tcp_connection* connection_open(struct tcp* tcp, const struct headers* received) {
  struct tcp_connection* connection = tcp->free;
  if (connection) {
    tcp->free = connection->next;
  } else if (tcp->connections_ever_used < TCP_CONNECTIONS) {
    connection = &tcp->connections[tcp->connections_ever_used++];
  } else {
    return NULL;
  }
  struct tcp_connection** bucket = bucket_of(tcp, received->from_address, received->from_port);
  *connection = (struct tcp_connection){.route = route_back(received),
                                        .tcp = tcp,
                                        .next = *bucket,
                                        .hart = (uint8_t)hart_for(tcp->interface, swap16(received->from_port))};
  return *bucket = connection;
}

void connection_tell(struct tcp_connection* connection, enum message_kind kind, const void* text, uint32_t length) {
  if (connection->is_closed) return;
  const struct tcp* tcp = connection->tcp;
  const struct message message = {.kind = (uint8_t)kind,
                                  .device = (uint8_t)tcp->interface,
                                  .connection = (uint16_t)(connection - tcp->connections),
                                  .text_bytes = (uint16_t)length};
  tcp->listener(connection->hart, &message, text);
}

void connection_end(struct tcp_connection* connection) {
  const struct headers* sent = &connection->route.headers;
  struct tcp_connection** link = bucket_of(connection->tcp, sent->to_address, sent->to_port);
  while (*link != connection) link = &(*link)->next;
  *link = connection->next;
  connection->is_over = true;
  if (!connection->is_established) connection->is_closed = true;  // the server never heard of it
  drop_unsent(connection);
  connection_tell(connection, MESSAGE_BROKEN, NULL, 0);
  connection_free_if_done(connection);
}

void connection_free_if_done(struct tcp_connection* connection) {
  if (!connection->is_over || !connection->is_closed || connection->bursts > 0) return;
  connection->next = connection->tcp->free;
  connection->tcp->free = connection;
}

void tcp_close(struct tcp_connection* connection) {
  connection->is_closed = true;
  if (connection->is_over) {
    connection_free_if_done(connection);
  } else {
    connection->receive_edge = connection->receive_next + TCP_WINDOW_BYTES;
    send_what_is_due(connection);
  }
}
