#pragma once

#include <stddef.h>

// The size of the integer that a length such as "hh" or "z" stands for, in a format of printf() or scanf().
static inline size_t integer_bytes(const char* length) {
  if (length[0] == '\0') return sizeof(int);
  if (length[0] == 'h') return length[1] == 'h' ? sizeof(char) : sizeof(short);
  return length[0] == 'j' || length[0] == 'L' || length[1] == 'l' ? sizeof(long long) : sizeof(long);
}
