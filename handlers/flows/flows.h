// A table of frames and bytes by IPv4 flow, which any number of CPUs can add to at once.
#pragma once

#include <weir/common.h>

enum { FLOW_SLOTS = 1 << 17 };

// Addresses and ports have their bytes in the order of the wire.
struct flow {
  atomic_uint state;  // FLOW_FREE, FLOW_CLAIMED, or FLOW_READY with the protocol
  uint32_t source;
  uint32_t destination;
  uint32_t ports;  // 0 unless the frames have those of TCP or UDP
  struct weir_counter frames;
  struct weir_counter bytes;
};

enum { FLOW_FREE, FLOW_CLAIMED, FLOW_READY = 0x100 };

// All zero is empty.
struct flow_table {
  _Alignas(64) struct flow slots[FLOW_SLOTS];
  struct flow other;      // frames that are not IPv4, or too short for its header
  struct flow untracked;  // of flows that found no slot
};

// The frame must start at an even address.
void flows_count(struct flow_table* table, const uint8_t* frame, uint32_t length);
