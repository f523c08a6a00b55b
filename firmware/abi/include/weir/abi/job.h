// What the launcher leaves in a SeaStar host's memory for the lightweight kernel and its processes.
#pragma once

#include <stdint.h>

// Each process is linked here. The first of a node runs here, and the launcher moves the others.
#define WEIR_PROCESS_BASE 0x80200000
#define WEIR_MOST_PROCESSES 64

// At the top of a process's stack. From `start` to `end`, its memory is one range: code and constants, data, heap,
// stack.
struct weir_process {
  uint64_t clock_hertz;
  uint32_t rank;
  uint32_t ranks;
  uint32_t ranks_per_node;  // rank r is process r % ranks_per_node of node r / ranks_per_node
  uint32_t nodes;           // in the machine, which may have more than the job
  uint16_t extent[3];       // of the machine; x varies fastest in a node's number
  uint16_t wraps;           // bit d: dimension d is a torus
  uint16_t uid;
  uint16_t jid;
  uint32_t nic_mode;
  uint32_t options;  // the firmware's; see seastar.h
  uint32_t start;
  uint32_t writable;  // where its data starts
  uint32_t heap;
  uint32_t heap_end;
  uint32_t stack_limit;  // what lies between the two is a guard
  uint32_t end;
  uint32_t doorbell;  // a word that it can read, and that is written after each of its events
  uint32_t argc;
  uint32_t argv;         // the address of 64-bit pointers
  uint32_t environment;  // likewise
};
