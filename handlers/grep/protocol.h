#pragma once

#include <stdint.h>

// The stream is the pattern, which may be longer than a packet, and then the file. The handler answers each request
// with the matching lines that it completed.
struct grep_args {
  uint32_t pattern_bytes;
  uint32_t request_bytes;
};
