#include "search.h"

#include <stdlib.h>
#include <string.h>

#include "dfa.h"
#include "literal.h"

// The line that the pieces so far have left unfinished is bytes[begin, end).
struct carry {
  uint8_t* bytes;
  size_t begin, end, capacity;
};

struct grep {
  struct carry carry;
  struct literal literal;
  struct dfa* dfa;  // NULL if the literal is the whole pattern
  grep_emit* emit;
  void* context;
  uint64_t matches;
  struct expression expression;
};

static bool carry_is_empty(const struct carry* carry) { return carry->begin == carry->end; }

static bool carry_grow(struct carry* carry, size_t needed) {
  // A long line may fit in a small memory only without the slack.
  for (size_t slack = needed / 2 + 256;; slack /= 4) {
    uint8_t* bytes = realloc(carry->bytes, needed + slack);
    if (bytes) {
      carry->bytes = bytes;
      carry->capacity = needed + slack;
      return true;
    }
    if (slack == 0) return false;
  }
}

static bool carry_append(struct carry* carry, const uint8_t* from, const uint8_t* to) {
  const size_t count = to - from;
  // Aligned like its source, the line is copied by words.
  if (carry_is_empty(carry)) carry->begin = carry->end = (uintptr_t)from % sizeof(long);
  if (carry->end + count > carry->capacity && !carry_grow(carry, carry->end + count)) return false;
  memcpy(carry->bytes + carry->end, from, count);
  carry->end += count;
  return true;
}

static const uint8_t* line_start(const uint8_t* begin, const uint8_t* at) {
  while (at != begin && at[-1] != '\n') at--;
  return at;
}

static const uint8_t* next_line(const uint8_t* at, const uint8_t* end) {
  return (*at == '\n' ? at : (const uint8_t*)memchr(at, '\n', end - at)) + 1;
}

// Searches whole lines: the byte before `end` is a newline.
static void search_lines(struct grep* grep, const uint8_t* begin, const uint8_t* end) {
  while (begin != end) {
    const uint8_t* at = literal_find(&grep->literal, begin, end);
    if (!at) return;
    const uint8_t* line = line_start(begin, at);
    if (grep->dfa) at = line;
    const bool matches = !grep->dfa || dfa_match_line(grep->dfa, &at);
    begin = next_line(at, end);
    if (matches) {
      grep->matches++;
      grep->emit(grep->context, (const char*)line, begin - line);
    }
  }
}

bool grep_feed(struct grep* grep, const char* bytes, size_t count) {
  if (count == 0) return true;
  const uint8_t *begin = (const uint8_t*)bytes, *end = begin + count;
  struct carry* carry = &grep->carry;
  if (!carry_is_empty(carry)) {
    const uint8_t* newline = memchr(begin, '\n', count);
    if (!carry_append(carry, begin, newline ? newline + 1 : end)) return false;
    if (!newline) return true;
    search_lines(grep, carry->bytes + carry->begin, carry->bytes + carry->end);
    carry->end = carry->begin;
    begin = newline + 1;
  }
  const uint8_t* unfinished = line_start(begin, end);
  search_lines(grep, begin, unfinished);
  return unfinished == end || carry_append(carry, unfinished, end);
}

bool grep_finish(struct grep* grep) { return carry_is_empty(&grep->carry) || grep_feed(grep, "\n", 1); }

uint64_t grep_matches(const struct grep* grep) { return grep->matches; }

const char* grep_check(const char* pattern, size_t length) {
  struct expression expression;
  const char* error = expression_parse(&expression, pattern, length);
  expression_free(&expression);
  return error;
}

static const char* compile_pattern(struct grep* grep, const char* pattern, size_t length) {
  const char* error = expression_parse(&grep->expression, pattern, length);
  if (error) return error;
  if (!literal_init(&grep->literal, &grep->expression)) return GREP_OUT_OF_MEMORY;
  if (!grep->literal.is_whole_pattern) grep->dfa = dfa_create(&grep->expression, &error);
  return error;
}

struct grep* grep_create(const char* pattern, size_t length, grep_emit* emit, void* context, const char** error) {
  struct grep* grep = calloc(1, sizeof *grep);
  *error = grep ? compile_pattern(grep, pattern, length) : GREP_OUT_OF_MEMORY;
  if (*error) {
    grep_destroy(grep);
    return NULL;
  }
  grep->emit = emit;
  grep->context = context;
  return grep;
}

void grep_destroy(struct grep* grep) {
  if (!grep) return;
  dfa_destroy(grep->dfa);
  expression_free(&grep->expression);
  free(grep->carry.bytes);
  free(grep);
}
