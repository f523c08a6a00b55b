#pragma once

#include <stdint.h>

// The stream is R and then S. The handler answers each request for R with all its records, and each for S with those
// that pass the bit vector.
struct join_args {
  uint32_t r_bytes;
  uint32_t vector_bytes;
  uint32_t request_bytes;
};
