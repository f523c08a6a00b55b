// What travels on a link. All fields are little-endian.
#pragma once

#include <stdint.h>

#define WEIR_MIN_MTU 64
#define WEIR_MAX_MTU 9216
#define WEIR_MAX_HANDLERS 64
#define WEIR_MAX_NODES 32768
// In place of a node's ID: the system's multicast groups, in the order in which its file names them.
#define WEIR_GROUP(number) (0xf000 + (number))
#define WEIR_MAX_GROUPS 4094
// The group `ethernet`. A datagram for it is an Ethernet frame, which switches deliver by its address.
#define WEIR_ETHERNET WEIR_GROUP(WEIR_MAX_GROUPS)
#define WEIR_USER_QUEUES 0x8000     // the libraries use the rest
#define WEIR_ETHERNET_QUEUE 0x7fff  // where an adapter puts those frames
// In place of the number of a node's port.
#define WEIR_HOST_PORT 0xfffe  // between a NIC and its host
#define WEIR_NO_PORT 0xffff
#define WEIR_ANY_CPU 0xff
// In place of a CPU's number: starts a run on each of so many CPUs, which all read the one stream.
#define WEIR_TEAM_OF(cpus) (0x80 + (cpus))

enum weir_kind {
  // Part of a message for queue `tag`, and its last part. `source`, `serial`, `handler` and `cpu` tell senders apart.
  WEIR_KIND_MESSAGE = 1,
  WEIR_KIND_MESSAGE_END,
  // For a storage node: a struct weir_disk_request; bytes for file `tag` at offset `serial` << 32 | `address`.
  WEIR_KIND_DISK_REQUEST,
  WEIR_KIND_DISK_WRITE,
  // Starts `handler` on `cpu` with the payload as its arguments. Replies go to queue `tag`. If `address` is not 0,
  // it opens a stream from WEIR_STREAM_BASE up to `address`, and `serial` is the low byte of the stream's name.
  WEIR_KIND_INVOKE,
  // The next three have the whole name of a stream in `serial`, `tag`, `handler` and `cpu`, from its low byte up.
  // Bytes for the stream at `address`. They never cross a multiple of the MTU. No bytes end the stream there.
  WEIR_KIND_STREAM,
  // The sender wants to fill the stream from `address` up to the 32-bit address in the payload.
  WEIR_KIND_STREAM_ASK,
  // The sender that asked from `address` may now fill up to the 32-bit address in the payload.
  WEIR_KIND_STREAM_CREDIT,
  // Starts `handler` on `cpu` with the payload as its message, which is bound for queue `tag` of node `address`.
  WEIR_KIND_PACKET,
  // These have headers of their own, at the start of the payload, and a struct weir_header takes no room on their
  // links: a packet of either channel between two SeaStars, and an Ethernet frame.
  WEIR_KIND_SEASTAR_DATA = 0x60,
  WEIR_KIND_SEASTAR_CONTROL,
  WEIR_KIND_FRAME,
};

// Bits of the `address` of a WEIR_KIND_MESSAGE_END or a WEIR_KIND_PACKET.
#define WEIR_DATAGRAM 0x80000000U   // it is a whole message, which the network may lose, change, repeat or delay
#define WEIR_CONGESTED 0x40000000U  // a switch has marked the datagram

// 128 bits: the first half routes, and the second is the active header.
struct weir_header {
  uint16_t destination;
  uint16_t source;
  uint16_t length;  // of the payload
  uint8_t kind;
  uint8_t serial;

  uint32_t address;
  uint16_t tag;
  uint8_t handler;  // 6 bits
  uint8_t cpu;
};

// A stream's name has 40 bits, and is never used again. The streams that one node opens on another have consecutive
// names, except that fewer than 128 in a row may be left out. So the reader's node can tell a name from its low byte.
//
// This is the first of an opener's names. Its ID fills the name from the top bit down, which leaves the count all the
// bits that the system's IDs do not need.
static inline uint64_t weir_first_stream_name(uint16_t opener) {
  uint64_t name = 0;
  for (uint64_t bit = 1ULL << 39; opener != 0; opener >>= 1, bit >>= 1) name |= opener & 1 ? bit : 0;
  return name;
}

static inline uint64_t weir_get_stream_name(const struct weir_header* header) {
  return header->serial | (uint64_t)header->tag << 8 | (uint64_t)header->handler << 24 | (uint64_t)header->cpu << 32;
}

static inline void weir_set_stream_name(struct weir_header* header, uint64_t name) {
  header->serial = (uint8_t)name;
  header->tag = (uint16_t)(name >> 8);
  header->handler = (uint8_t)(name >> 24);
  header->cpu = (uint8_t)(name >> 32);
}
