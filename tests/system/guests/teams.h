#pragma once

#include <weir/common.h>

// A stage keeps the units of its stream whose first byte is not a multiple of `drops`, in order.
struct stage_args {
  uint32_t unit;
  uint32_t drops;
  uint32_t feeds;  // another stage, in place of the host
  struct weir_stream_name next;
};

enum { kAdditions = 50 };
