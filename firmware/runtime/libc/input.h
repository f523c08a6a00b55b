// Characters from a stream or a string, with one of lookahead.
#pragma once

#include <stdbool.h>
#include <stdio.h>

enum { NOT_READ = -2 };

struct input {
  FILE* stream;
  const char* text;  // if there is no stream
  int ahead;         // a character that has been read and not taken, EOF, or NOT_READ
  size_t taken;
  size_t field_end;
};

// Reads no further than it must, since the console would wait for more.
static inline int peek(struct input* input) {
  if (input->taken == input->field_end) return EOF;
  if (input->ahead == NOT_READ)
    input->ahead = input->text != NULL ? (unsigned char)input->text[input->taken] : getc(input->stream);
  return input->ahead;
}

static inline int take(struct input* input) {
  const int character = input->ahead;
  input->ahead = NOT_READ;
  input->taken++;
  return character;
}

static inline bool is_space(int character) { return character == ' ' || (character >= '\t' && character <= '\r'); }
static inline int lower(int character) { return character >= 'A' && character <= 'Z' ? character | 0x20 : character; }

static inline bool accept(struct input* input, char wanted) { return lower(peek(input)) == wanted && take(input); }

static inline bool accept_all(struct input* input, const char* word) {
  while (*word != '\0' && accept(input, *word)) word++;
  return *word == '\0';
}

static inline bool accept_minus(struct input* input) { return !accept(input, '+') && accept(input, '-'); }

// Its value, or -1.
static inline int accept_digit(struct input* input, int base) {
  const int next = lower(peek(input));
  const int value = next >= '0' && next <= '9' ? next - '0' : next >= 'a' ? next - 'a' + 10 : base;
  return value < base ? (take(input), value) : -1;
}

static inline void skip_space(struct input* input) {
  while (is_space(peek(input))) take(input);
}

// Takes all that could begin a real number, and stores the longest one in it as the type of that size. Returns what
// `taken` was at that number's end, or 0 if there is none.
size_t weir_take_real(struct input* input, void* target, size_t bytes);
