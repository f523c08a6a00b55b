// Look-up tables that decode the variable-length codes in one step.
#pragma once

#include "vlc_codes.h"

// Every code that is longer than kShortCodeBits begins with kLongCodeZeros zeros.
enum { kShortCodeBits = 11, kLongCodeBits = 16, kLongCodeZeros = 7 };

// A coefficient's symbol is its run, or one of the first two. Each is beyond any place in a block.
enum { symbol_end_of_block = 64, symbol_escape = 65, symbol_invalid = 255 };

struct vlc_entry {
  uint8_t symbol, length;
};

struct vlc_table {
  struct vlc_entry short_codes[1 << kShortCodeBits];
  struct vlc_entry long_codes[1 << (kLongCodeBits - kLongCodeZeros)];
};

struct vlc_tables {
  struct vlc_table address, macroblock_type[2], pattern, motion, luma_dc, chroma_dc;
  struct vlc_table coefficient[2];  // the length includes the sign
  struct vlc_code type_codes[2][16], end_of_block[2];
};

void vlc_tables_init(struct vlc_tables* tables);

// Decodes the code at the top of `window`.
static inline struct vlc_entry vlc_look_up(const struct vlc_table* table, uint32_t window) {
  return window >> (32 - kLongCodeZeros) ? table->short_codes[window >> (32 - kShortCodeBits)]
                                         : table->long_codes[window >> (32 - kLongCodeBits)];
}
