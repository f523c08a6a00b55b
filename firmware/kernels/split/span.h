// Pieces of text that are not copied, and the grammar that HTTP's fields share. Each take_* advances `rest`.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define LITERAL(text) text, sizeof(text) - 1

struct span {
  const char* begin;
  const char* end;
};

static inline uint32_t span_bytes(struct span span) { return (uint32_t)(span.end - span.begin); }

static inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
static inline bool is_blank(char c) { return c == ' ' || c == '\t'; }
static inline bool is_control(char c) { return (unsigned char)c < ' ' || c == 0x7f; }
static inline char lowered(char c) { return c >= 'A' && c <= 'Z' ? (char)(c - 'A' + 'a') : c; }

static inline bool is_alphanumeric_or(char c, const char* others) {
  return (lowered(c) >= 'a' && lowered(c) <= 'z') || is_digit(c) || (c != '\0' && strchr(others, c));
}

// Negative if it is no such digit.
static inline int hex_value(char c) {
  if (is_digit(c)) return c - '0';
  return lowered(c) >= 'a' && lowered(c) <= 'f' ? lowered(c) - 'a' + 10 : -1;
}

// These two ignore case. `lower` is in lower case.
static inline bool span_is(struct span span, const char* lower) {
  for (; span.begin < span.end; span.begin++, lower++)
    if (*lower == '\0' || lowered(*span.begin) != *lower) return false;
  return *lower == '\0';
}

static inline bool take_prefix(struct span* rest, const char* lower, uint32_t length) {
  if (span_bytes(*rest) < length || !span_is((struct span){rest->begin, rest->begin + length}, lower)) return false;
  rest->begin += length;
  return true;
}

static inline struct span trimmed(struct span span) {
  while (span.begin < span.end && is_blank(*span.begin)) span.begin++;
  while (span.begin < span.end && is_blank(span.end[-1])) span.end--;
  return span;
}

static inline struct span take_token(struct span* rest) {
  const char* begin = rest->begin;
  while (rest->begin < rest->end && is_alphanumeric_or(*rest->begin, "-!#$%&'*+.^_`|~")) rest->begin++;
  return (struct span){begin, rest->begin};
}

static inline bool take_character(struct span* rest, char expected) {
  if (rest->begin == rest->end || *rest->begin != expected) return false;
  rest->begin++;
  return true;
}

// Up to the separator or the end. The separator stays.
static inline struct span take_until(struct span* rest, char separator) {
  const char* found = memchr(rest->begin, separator, span_bytes(*rest));
  const struct span taken = {rest->begin, found ? found : rest->end};
  rest->begin = taken.end;
  return taken;
}

// False if it has no end yet.
static inline bool take_line(struct span* rest, struct span* line) {
  *line = take_until(rest, '\n');
  if (line->begin < line->end && line->end[-1] == '\r') line->end--;
  return take_character(rest, '\n');
}

// Saturates. False if there is no digit.
static inline bool take_number(struct span* rest, uint64_t* number) {
  const char* begin = rest->begin;
  for (*number = 0; rest->begin < rest->end && is_digit(*rest->begin); rest->begin++)
    *number = *number >= UINT64_MAX / 10 ? UINT64_MAX : *number * 10 + (uint64_t)(*rest->begin - '0');
  return rest->begin > begin;
}

static inline bool is_field_text(struct span text) {
  for (const char* c = text.begin; c < text.end; c++)
    if (is_control(*c) && *c != '\t') return false;
  return true;
}

// Splits `name: value`. False if the line is no field.
static inline bool split_field(struct span line, struct span* name, struct span* value) {
  *name = take_token(&line);
  if (span_bytes(*name) == 0 || !take_character(&line, ':')) return false;
  *value = trimmed(line);
  return is_field_text(line);
}
