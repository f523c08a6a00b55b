#pragma once

// Writes no terminator, and returns the end.
static inline char* put_decimal(char* text, unsigned number) {
  char* end = text + 1;
  for (unsigned left = number; left >= 10; left /= 10) end++;
  for (char* at = end; at != text; number /= 10) *--at = (char)('0' + number % 10);
  return end;
}
