#pragma once

#include <stdint.h>

// The stream is the file. The handler answers each request with what the frame filter kept of it.
struct mpeg_args {
  uint32_t request_bytes;
};
