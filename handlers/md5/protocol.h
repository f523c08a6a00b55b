#pragma once

#include <stdint.h>

// Block i of the file joins chain i % chains, which the CPU of that number hashes.
enum { kChainBlockBytes = 512 };

// Each CPU answers every request, even one that gave it nothing, on the queue with its own number. Its last answer is
// its chain's digest, and the others are empty. An empty file counts as one request.
struct md5_args {
  uint32_t file_bytes;
  uint32_t request_bytes;
  uint32_t chains;
};
