// Reads a real number, for scanf() and strtod(). picolibc's heeds only the first 9 or 17 digits.
#include <stdlib.h>

#include "glue.h"
#include "input.h"
#include "rounding.h"

enum { LARGEST_EXPONENT = 100000000 };

// Each of these sets `end` whenever what it has taken is a whole number.
static void take_finite(struct input* input, struct numeral* numeral, size_t* end) {
  if (accept(input, '0')) {
    *end = input->taken;
    numeral->is_hex = accept(input, 'x');
  }
  const int base = numeral->is_hex ? 16 : 10, step = numeral->is_hex ? 4 : 1;
  for (bool has_point = false;;) {
    const int digit = accept_digit(input, base);
    if (digit < 0) {
      const bool has_digits = *end == input->taken && *end != 0;
      if (has_point || !(has_point = accept(input, '.'))) break;
      if (has_digits) *end = input->taken;
      continue;
    }
    *end = input->taken;
    if (has_point) numeral->exponent -= step;
    if (numeral->count == KEPT_DIGITS) {
      numeral->exponent += step;
      numeral->has_lost_digits |= digit != 0;
    } else if (digit != 0 || numeral->count != 0) {
      numeral->digits[numeral->count++] = (uint8_t)digit;
    }
  }
  if (*end == 0 || *end != input->taken || !accept(input, numeral->is_hex ? 'p' : 'e')) return;
  const bool is_negative = accept_minus(input);
  long exponent = 0;
  for (int digit = 0; (digit = accept_digit(input, 10)) >= 0; *end = input->taken) {
    if (exponent < LARGEST_EXPONENT) exponent = 10 * exponent + digit;
  }
  numeral->exponent += is_negative ? -exponent : exponent;
}

static void take_infinity(struct input* input, size_t* end) {
  if (!accept_all(input, "inf")) return;
  *end = input->taken;
  if (accept_all(input, "inity")) *end = input->taken;
}

static void take_nan(struct input* input, size_t* end) {
  if (!accept_all(input, "nan")) return;
  *end = input->taken;
  if (!accept(input, '(')) return;
  while (accept_digit(input, 36) >= 0 || accept(input, '_')) continue;
  if (accept(input, ')')) *end = input->taken;
}

size_t weir_take_real(struct input* input, void* target, size_t bytes) {
  struct numeral numeral;  // too large to clear
  numeral.is_negative = accept_minus(input);
  numeral.is_hex = numeral.has_lost_digits = false;
  numeral.exponent = numeral.count = 0;
  const int first = lower(peek(input));
  numeral.kind = first == 'i' ? INFINITE : first == 'n' ? NOT_A_NUMBER : FINITE;
  size_t end = 0;
  if (numeral.kind == FINITE) take_finite(input, &numeral, &end);
  if (numeral.kind == INFINITE) take_infinity(input, &end);
  if (numeral.kind == NOT_A_NUMBER) take_nan(input, &end);
  if (end != 0) weir_round_numeral(&numeral, target, bytes);
  return end;
}

static void read_text(const char* text, char** end, void* target, size_t bytes) {
  struct input input = {.text = text, .ahead = NOT_READ, .field_end = SIZE_MAX};
  skip_space(&input);
  const size_t length = weir_take_real(&input, target, bytes);
  if (end != NULL) *end = (char*)text + length;
}

REPLACEABLE float strtof(const char* text, char** end) {
  float value = 0;
  return read_text(text, end, &value, sizeof value), value;
}

REPLACEABLE double strtod(const char* text, char** end) {
  double value = 0;
  return read_text(text, end, &value, sizeof value), value;
}

REPLACEABLE long double strtold(const char* text, char** end) {
  long double value = 0;
  return read_text(text, end, &value, sizeof value), value;
}
