#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// No point halfway between two doubles has this many digits, so of those that follow it only matters whether all are 0.
enum { KEPT_DIGITS = 770 };

// A number as it was written: its digits as a whole number, times a power of 10, or of 2 if they are hexadecimal.
struct numeral {
  enum { FINITE, INFINITE, NOT_A_NUMBER } kind;
  bool is_negative, is_hex, has_lost_digits;
  int count;
  long exponent;
  uint8_t digits[KEPT_DIGITS];  // the first is not 0
};

// Stores the nearest float, double or long double, whichever has that size. Sets errno as strtod() does.
void weir_round_numeral(const struct numeral* numeral, void* target, size_t bytes);
