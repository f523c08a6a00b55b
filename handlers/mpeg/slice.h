// Rewrites one slice with grey chroma. Luma is parsed and then copied bit for bit, so it loses nothing.
#pragma once

#include <stdbool.h>

#include "bits.h"
#include "vlc.h"

// The reader needs this many zero bytes after the slice. Zeros soon make an invalid code, which ends the parse.
enum { kSlicePadding = 128 };

// The rewritten slice is at most this many times as long.
enum { kSliceGrowth = 4 };

// What the headers say about a picture's slices, and how far they have come.
struct picture {
  bool is_mpeg2;
  bool is_tall;  // its slices carry three more bits of their row
  bool is_field;
  bool is_predicted;  // only ever the second field of an I frame
  bool has_dct_type, has_concealment_vectors;
  uint8_t intra_vlc_format;
  uint8_t chroma_blocks;  // in a macroblock
  uint8_t f_codes[2];     // horizontal and vertical
  uint32_t columns, macroblocks;
  uint32_t next_macroblock;
};

// Reads from the slice's code onwards, and returns an error or NULL.
const char* rewrite_slice(const struct vlc_tables* tables, struct picture* picture, struct bit_reader in,
                          struct bit_writer* out);
