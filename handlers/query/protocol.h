// Between the query's host program and its handlers.
#pragma once

#include <weir/common.h>

#include "engine.h"

struct query_args {
  uint32_t plan;  // the address that query_load replied with
  uint32_t site;
  struct placement placement;
  uint32_t feeds_nic;  // or else the output is the reply
  struct weir_stream_name nic;
  uint32_t count_queue;  // if not 0, query_stop can end the run, and this queue is told how many bytes it had read
  // If not 0, running out of memory only cuts the output short, and this queue is told in a word whether that happened.
  // Not for teams.
  uint32_t overflow_queue;
};

_Static_assert(sizeof(struct query_args) <= WEIR_MIN_MTU, "arguments must fit any MTU");
