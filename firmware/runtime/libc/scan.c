// All of scanf's family come here. picolibc's loses the character that ends a failed conversion, takes the end of input
// for other failures, and cannot read a `long double`.
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "glue.h"
#include "input.h"
#include "lengths.h"

enum outcome { MATCHED, MISMATCH, NO_INPUT };

// For a few characters, this is faster than strchr().
static inline bool is_one_of(int character, const char* set) {
  while (*set != '\0' && *set != character) set++;
  return *set != '\0';
}

// A base of 0 follows the prefix. A number that is too large gives the nearest that is not.
static bool scan_integer(struct input* input, int base, bool is_signed, unsigned long long* result) {
  const bool is_negative = accept_minus(input);
  bool has_digits = false, overflows = false;
  if ((base == 0 || base == 16) && accept(input, '0')) {
    has_digits = !accept(input, 'x');
    base = has_digits ? base ?: 8 : 16;
  }
  const unsigned radix = base ?: 10;
  unsigned long long value = 0;
  for (int digit = 0; (digit = accept_digit(input, (int)radix)) >= 0; has_digits = true) {
    if (value > ULLONG_MAX / 16) overflows |= value > (ULLONG_MAX - digit) / radix;
    value = value * radix + digit;
  }
  const unsigned long long most = is_signed ? (unsigned long long)LLONG_MAX + is_negative : ULLONG_MAX;
  *result = overflows || value > most ? most : is_negative ? -value : value;
  return has_digits;
}

static bool scan_real(struct input* input, char length, void* target) {
  const size_t bytes = length == 'L' ? sizeof(long double) : length == 'l' ? sizeof(double) : sizeof(float);
  long double value;
  const size_t end = weir_take_real(input, &value, bytes);
  if (end == 0 || end != input->taken) return false;
  if (target != NULL) memcpy(target, &value, bytes);
  return true;
}

// `set` follows the '[', and `end` is at the ']'.
static bool is_in_set(const unsigned char* set, const unsigned char* end, int character) {
  const bool is_inverted = *set == '^';
  for (set += is_inverted; set < end; set++) {
    const bool is_range = set + 2 < end && set[1] == '-' && set[0] <= set[2];
    if (character >= set[0] && character <= set[is_range ? 2 : 0]) return !is_inverted;
    if (is_range) set += 2;
  }
  return is_inverted;
}

// For %c, %s and %[. `letter` is in the format, and `end` at the conversion's last character.
static bool scan_text(struct input* input, const char* letter, const char* end, bool is_wide, char* target) {
  const size_t each = is_wide ? sizeof(wchar_t) : 1, start = input->taken;
  for (int next = 0; (next = peek(input)) != EOF;) {
    if (*letter == 's' && is_space(next)) break;
    if (*letter == '[' && !is_in_set((const unsigned char*)letter + 1, (const unsigned char*)end, next)) break;
    take(input);
    if (target == NULL) continue;
    if (is_wide) {
      *(wchar_t*)target = next;
    } else {
      *target = (char)next;
    }
    target += each;
  }
  if (input->taken == start) return false;
  if (target != NULL && *letter != 'c') memset(target, 0, each);
  return true;
}

static size_t take_number(const char** format) {
  size_t number = 0;
  while (**format >= '0' && **format <= '9') number = 10 * number + *(*format)++ - '0';
  return number;
}

// The pointer that a conversion stores through, or null after a '*'. It may be numbered, as in "%2$d".
static void* take_target(const char** format, va_list all, va_list* left) {
  const char* after = *format;
  size_t position = take_number(&after);
  if (*after == '$') *format = after + 1;
  if (**format == '*') return ++*format, NULL;
  if (*after != '$') return va_arg(*left, void*);
  va_list values;
  va_copy(values, all);
  void* target = NULL;
  while (position-- > 0) target = va_arg(values, void*);
  va_end(values);
  return target;
}

static enum outcome convert(struct input* input, const char** format, void* target, int* assigned) {
  const size_t width = take_number(format);
  char length[3] = "";
  for (int at = 0; at < 2 && is_one_of(**format, "lhLjzt"); at++) length[at] = *(*format)++;
  const char *letter = *format, *end = letter;
  if (*letter == '[') {
    const char* first = letter + 1 + (letter[1] == '^');
    end = strchr(first + (*first == ']'), ']');
  }
  if (end == NULL || *end == '\0') return MISMATCH;
  *format = end + 1;

  unsigned long long integer = input->taken;
  if (*letter == 'n') {
    if (target != NULL) memcpy(target, &integer, integer_bytes(length));
    return MATCHED;
  }
  if (*letter != 'c' && *letter != '[') skip_space(input);
  if (peek(input) == EOF) return NO_INPUT;
  if (width != 0 || *letter == 'c') input->field_end = input->taken + (width ?: 1);
  bool matches = false;
  if (is_one_of(*letter, "diouxXp")) {
    const int base = *letter == 'i' ? 0 : *letter == 'o' ? 8 : *letter == 'd' || *letter == 'u' ? 10 : 16;
    matches = scan_integer(input, base, *letter == 'd' || *letter == 'i', &integer);
    if (matches && target != NULL) memcpy(target, &integer, *letter == 'p' ? sizeof(void*) : integer_bytes(length));
  } else if (is_one_of(*letter, "sc[")) {
    matches = scan_text(input, letter, end, length[0] == 'l', target);
  } else if (is_one_of(lower(*letter), "fgea")) {
    matches = scan_real(input, length[0], target);
  }
  input->field_end = SIZE_MAX;
  *assigned += matches && target != NULL;
  return matches ? MATCHED : MISMATCH;
}

REPLACEABLE int vfscanf(FILE* stream, const char* format, va_list values) {
  struct input input = {.stream = stream, .ahead = NOT_READ, .field_end = SIZE_MAX};
  enum outcome outcome = MATCHED;
  int assigned = 0;
  va_list left;
  va_copy(left, values);
  while (*format != '\0' && outcome == MATCHED) {
    const unsigned char wanted = *format++;
    if (wanted == '%' && *format != '%') {
      void* target = take_target(&format, values, &left);
      outcome = convert(&input, &format, target, &assigned);
      continue;
    }
    format += wanted == '%';
    if (wanted == '%' || is_space(wanted)) skip_space(&input);
    if (!is_space(wanted)) outcome = peek(&input) == EOF ? NO_INPUT : peek(&input) == wanted ? MATCHED : MISMATCH;
    if (!is_space(wanted) && outcome == MATCHED) take(&input);
  }
  va_end(left);
  if (input.ahead >= 0) ungetc(input.ahead, stream);
  return outcome == NO_INPUT && assigned == 0 ? EOF : assigned;
}
