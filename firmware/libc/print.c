// All of printf's family come here. picolibc prints at most 17 digits, and knows neither `long double` nor %n, so it is
// given one conversion at a time, and only those that it gets right.
#include <math.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "reals.h"

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap has these names.
int __real_vfprintf(FILE* stream, const char* format, va_list values);
int __wrap_vfprintf(FILE* stream, const char* format, va_list values);
// NOLINTEND(bugprone-reserved-identifier)

static int take_number(const char** format, va_list* values) {
  int number = 0;
  if (**format == '*') return ++*format, va_arg(*values, int);
  while (**format >= '0' && **format <= '9') number = 10 * number + *(*format)++ - '0';
  return number;
}

static void take_any_of(const char** format, const char* set, char* taken, size_t room) {
  for (size_t count = 0; **format != '\0' && strchr(set, **format) != NULL; ++*format) {
    if (count + 1 < room) taken[count++] = **format;
  }
}

static struct conversion take_conversion(const char** format, va_list* values) {
  struct conversion how = {.precision = -1};
  take_any_of(format, "-+ #0'", how.flags, sizeof how.flags);
  how.width = take_number(format, values);
  if (strchr(how.flags, '-') != NULL) how.width = -abs(how.width);
  if (**format == '.') how.precision = (++*format, take_number(format, values));
  take_any_of(format, "hlLjzt", how.length, sizeof how.length);
  how.letter = **format;
  *format += how.letter != '\0';
  return how;
}

// Its one argument is the value.
static int hand_over(FILE* stream, const struct conversion* how, ...) {
  char format[48] = "%";
  char* end = stpcpy(format + 1, how->flags);
  if (how->width != 0) end += strlen(itoa(how->width, end, 10));
  if (how->precision >= 0) end += 1 + strlen(itoa(how->precision, stpcpy(end, "."), 10));
  *stpcpy(end, how->length[0] == 'L' ? "l" : how->length) = how->letter;
  va_list value;
  va_start(value, how);
  const int count = __real_vfprintf(stream, format, value);
  va_end(value);
  return count;
}

static int convert(FILE* stream, const struct conversion* how, va_list* values, int printed) {
  if (how->letter == '\0') return EOF;
  if (strchr("aefgAEFG", how->letter) != NULL) {
    const long double value = how->length[0] == 'L' ? va_arg(*values, long double) : va_arg(*values, double);
    const bool is_decimal = isfinite(value) && how->letter != 'a' && how->letter != 'A';
    return is_decimal ? weir_print_real(stream, how, value) : hand_over(stream, how, (double)value);
  }
  if (how->letter == 'n') {
    const size_t bytes = how->length[0] == 'h' ? 3 - strlen(how->length) : how->length[0] ? sizeof(long) : sizeof(int);
    memcpy(va_arg(*values, void*), &(long){printed}, bytes);
    return 0;
  }
  // Any integer or pointer takes one register's room.
  return hand_over(stream, how, strchr("bcdiopsuxX", how->letter) != NULL ? va_arg(*values, long) : 0);
}

static bool numbers_its_arguments(const char* format) {
  while ((format = strchr(format, '%')) != NULL) {
    const size_t digits = strspn(++format, "0123456789");
    if (digits != 0 && format[digits] == '$') return true;
    format += *format == '%';
  }
  return false;
}

int __wrap_vfprintf(FILE* stream, const char* format, va_list values) {
  if (numbers_its_arguments(format)) return __real_vfprintf(stream, format, values);
  va_list left;
  va_copy(left, values);
  int printed = 0;
  while (*format != '\0' && printed >= 0) {
    int count = 1;
    if (*format++ == '%') {
      const struct conversion how = take_conversion(&format, &left);
      count = convert(stream, &how, &left, printed);
    } else if (putc(format[-1], stream) == EOF) {
      count = EOF;
    }
    printed = count < 0 ? EOF : printed + count;
  }
  va_end(left);
  return printed;
}
