// For handlers: gathers the output of one unit of the stream, and sends it on when it is that unit's turn.
#pragma once

#include "protocol.h"
#include "records.h"

enum { kOutletPieces = 16, kOutletStagingBytes = 2 * WEIR_QUERY_MAX_TUPLE_BYTES };

struct outlet {
  struct query_args args;
  struct record_format format;
  bool in_team;
  bool has_turn;
  uint32_t unit;
  uint32_t unit_bytes;
  char* copy;  // of a unit that the window cannot hold
  uint32_t piece_count;
  struct piece {
    const char* start;
    uint32_t bytes;
  } pieces[kOutletPieces];
  uint32_t staged_bytes;
  tuple_word staging[kOutletStagingBytes / 4];
};

// A tuple_sink. A tuple that lies in the stream is not copied, and must stay there until the unit ends.
void outlet_put(void* outlet, uint32_t stream, const char* tuple);
void outlet_end_unit(struct outlet* outlet);
// In place of the unit after the last.
void outlet_close(struct outlet* outlet);
