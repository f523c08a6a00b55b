// What travels on a link. All fields are little-endian.
#pragma once

#include <stdint.h>

#define WEIR_MIN_MTU 64
#define WEIR_MAX_MTU 9216
#define WEIR_MAX_HANDLERS 64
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
  // it opens a stream from WEIR_STREAM_BASE up to `address`, named by `source`, `serial`, `handler` and `cpu`.
  WEIR_KIND_INVOKE,
  // The next three name a stream by `tag` (the node that opened it), `serial`, `handler` and `cpu`.
  // Bytes for the stream at `address`. They never cross a multiple of the MTU. No bytes end the stream there.
  WEIR_KIND_STREAM,
  // The sender wants to fill the stream from `address` up to the 32-bit address in the payload.
  WEIR_KIND_STREAM_ASK,
  // The sender that asked from `address` may now fill up to the 32-bit address in the payload.
  WEIR_KIND_STREAM_CREDIT,
  // Starts `handler` on `cpu` with the payload as its message, which is bound for queue `tag` of node `address`.
  WEIR_KIND_PACKET,
};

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
