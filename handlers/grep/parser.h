// Turns an extended regular expression into postfix form, so that no later step needs recursion.
#pragma once

#include <stddef.h>

#include "byte_set.h"

#define GREP_OUT_OF_MEMORY "out of memory for the pattern"

// What lies on one side of a position in a line.
enum side { side_edge, side_word, side_other };

// An assertion is a mask of the pairs of sides between which it holds.
#define BETWEEN(before, after) (1u << (3 * (before) + (after)))
enum assertion {
  at_line_start = BETWEEN(side_edge, side_edge) | BETWEEN(side_edge, side_word) | BETWEEN(side_edge, side_other),
  at_line_end = BETWEEN(side_edge, side_edge) | BETWEEN(side_word, side_edge) | BETWEEN(side_other, side_edge),
  at_word_start = BETWEEN(side_edge, side_word) | BETWEEN(side_other, side_word),
  at_word_end = BETWEEN(side_word, side_edge) | BETWEEN(side_word, side_other),
  at_word_edge = at_word_start | at_word_end,
  anywhere = 0x1ff,
  off_word_edge = anywhere & ~at_word_edge,
};

enum token_kind { token_byte, token_set, token_assertion, token_repeat, token_sequence, token_choice };
enum { kUnbounded = 0xffff };

struct token {
  enum token_kind kind;
  union {
    uint32_t value;  // a byte, an index of a set, or an assertion; the empty string is the assertion `anywhere`
    struct {
      uint16_t min, max;
    };
  };
};

struct expression {
  struct token* tokens;
  size_t token_count;
  struct byte_set* sets;
  size_t set_count;
  size_t stack_depth;  // most operands that wait at once when the tokens are evaluated
};

// Returns an error or NULL. Call expression_free in either case.
const char* expression_parse(struct expression* expression, const char* pattern, size_t length);
void expression_free(struct expression* expression);
