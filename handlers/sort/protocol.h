// What the hosts and the handler of Sort agree on.
#pragma once

#include <weir/common.h>

enum { RECORD_BYTES = 100, RECORD_QUEUE = 1 };

// The stream is a struct weir_file for each share that this switch reads, then the splitters, and then those shares:
// one request of each in turn. Each host gets one message, with all its records.
struct sort_args {
  uint32_t first_host;
  uint32_t hosts;
  uint32_t shares;
  uint32_t request_bytes;  // whole records
  uint32_t outstanding;
};

// The first four bytes of a key, which alone pick the host. Records start at multiples of four, so these never
// straddle two packets.
static inline uint32_t key_prefix(const void* record) {
  const unsigned char* key = record;
  return (uint32_t)key[0] << 24 | (uint32_t)key[1] << 16 | (uint32_t)key[2] << 8 | key[3];
}

// Host i gets the prefixes from splitters[i] up to the next host's. splitters[0] is 0.
static inline uint32_t host_of(const void* record, const uint32_t* splitters, uint32_t hosts) {
  const uint32_t prefix = key_prefix(record);
  uint32_t host = 0;
  for (uint32_t left = hosts; left > 1; left -= left / 2) {
    if (splitters[host + left / 2] <= prefix) host += left / 2;
  }
  return host;
}
