// What the files of TCP share.
#pragma once

#include "tcp.h"

#define TCP_BUCKETS 256
#define FRAME_GAP 2  // before a frame, which aligns its fields and its payload

enum { TCP_FIN = 1, TCP_SYN = 2, TCP_RST = 4, TCP_PSH = 8, TCP_ACK = 16 };

// Ethernet, IPv4 and TCP without options, big-endian.
struct __attribute__((aligned(8), may_alias)) headers {
  uint8_t gap[FRAME_GAP];
  uint16_t to_mac[3];
  uint16_t from_mac[3];
  uint16_t ether_type;

  uint8_t version_and_words;
  uint8_t service;
  uint16_t ip_length;
  uint16_t identity;
  uint16_t fragment;
  uint8_t time_to_live;
  uint8_t protocol;
  uint16_t ip_checksum;
  uint32_t from_address;
  uint32_t to_address;

  uint16_t from_port;
  uint16_t to_port;
  uint32_t sequence;
  uint32_t acknowledged;
  uint8_t words;  // in the upper half
  uint8_t flags;
  uint16_t window;
  uint16_t tcp_checksum;
  uint16_t urgent;
};

#define IP_HEADER_BYTES 20
#define TCP_HEADER_BYTES 20
#define FRAME_HEADER_BYTES ((uint32_t)sizeof(struct headers) - FRAME_GAP)
#define ETHER_TYPE_IP 0x0800
#define IP_VERSION_AND_WORDS 0x45
#define IP_DONT_FRAGMENT 0x4000
#define IP_PROTOCOL_TCP 6
#define TCP_OPTION_MSS 2
#define TCP_LARGEST_SEGMENT 1460

// How to reach a peer: the fields that all segments to it share, and their part of each checksum.
struct route {
  struct headers headers;
  uint32_t ip_sum;
  uint32_t tcp_sum;
};

struct tcp_connection {
  struct route route;
  struct tcp* tcp;
  struct tcp_connection* next;  // in its bucket, or among the free
  struct tcp_buffer* first_unsent;
  struct tcp_buffer* last_unsent;

  // Sequence numbers. An edge is the first that a window does not take.
  uint32_t send_next;
  uint32_t send_acknowledged;
  uint32_t send_edge;
  uint32_t receive_next;
  uint32_t receive_edge;
  uint32_t advertised_edge;

  uint32_t queued_bytes;  // that have not left the interface
  uint16_t segment_bytes;
  uint16_t bursts;  // on their way to the wire
  uint8_t hart;
  bool owes_ack;
  bool is_throttled;
  bool is_established;
  bool peer_has_ended;
  bool is_closed;  // by the server
  bool has_sent_fin;
  bool is_over;  // for the peer
};

struct tcp {
  tcp_listener* listener;
  uint32_t interface;
  uint32_t posted_bytes;  // that the interface has yet to send
  struct thread* first_waiting;
  struct thread* last_waiting;
  uint32_t next_initial_sequence;
  uint32_t connections_ever_used;
  struct tcp_connection* free;
  struct tcp_connection* buckets[TCP_BUCKETS];
  struct tcp_connection connections[TCP_CONNECTIONS];
};

static inline bool is_after(uint32_t sequence, uint32_t other) { return (int32_t)(sequence - other) > 0; }

// tcp_connections.c
struct route route_back(const struct headers* received);
struct tcp_connection* connection_find(struct tcp* tcp, const struct headers* received);
struct tcp_connection* connection_open(struct tcp* tcp, const struct headers* received);  // null if all are in use
void connection_tell(struct tcp_connection* connection, enum message_kind kind, const void* text, uint32_t length);
void connection_end(struct tcp_connection* connection);
void connection_free_if_done(struct tcp_connection* connection);

// tcp_output.c
void send_control(const struct tcp* tcp, const struct route* route, uint32_t flags, uint32_t sequence,
                  uint32_t acknowledged);
void send_what_is_due(struct tcp_connection* connection);
void drop_unsent(struct tcp_connection* connection);
