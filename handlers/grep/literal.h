// A string that every match contains, and a fast search for it.
#pragma once

#include "parser.h"

enum { kMaxLiteral = 31 };

struct short_string {
  uint8_t length;
  uint8_t bytes[kMaxLiteral];
};

struct literal {
  bool is_whole_pattern;     // finding it proves a match
  struct short_string text;  // empty if the pattern requires no string
  uint8_t shift[256];        // Horspool's table, with 0 for the last byte
  uint8_t shift_after_miss;
};

// False means out of memory.
bool literal_init(struct literal* literal, const struct expression* expression);

// Returns the first occurrence that lies wholly in [begin, end), or NULL.
const uint8_t* literal_find(const struct literal* literal, const uint8_t* begin, const uint8_t* end);
