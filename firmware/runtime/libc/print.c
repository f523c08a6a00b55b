// All of printf's family come here. picolibc prints at most 17 digits, and knows neither `long double`, %ls nor %n.
// So it gets a format that has any of those one conversion at a time, and only the conversions that it gets right.
#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "digits.h"
#include "lengths.h"
#include "reals.h"

// NOLINTBEGIN(bugprone-reserved-identifier): picolibc and the linker's --wrap have these names.
int __real_vfprintf(FILE* stream, const char* format, va_list values);
int __wrap_vfprintf(FILE* stream, const char* format, va_list values);
__typeof__(__real_vfprintf) __d_vfprintf __attribute__((weak));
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
  if (how.letter == 'o' && how.precision == 0 && strchr(how.flags, '#') != NULL) how.precision = 1;  // 0 gives "0"
  *format += how.letter != '\0';
  return how;
}

// Its one argument is the value.
static int hand_over(FILE* stream, const struct conversion* how, ...) {
  char format[48] = "%";
  char* end = format + 1;
  for (const char* flag = how->flags; *flag != '\0'; flag++) *end++ = *flag;
  if (how->width < 0) *end++ = '-';
  if (how->width != 0) end = put_decimal(end, abs(how->width));
  if (how->precision >= 0) {
    *end++ = '.';
    end = put_decimal(end, how->precision);
  }
  for (const char* size = how->length; *size != '\0'; size++) *end++ = *size == 'L' ? 'l' : *size;
  *end = how->letter;
  va_list value;
  va_start(value, how);
  const int count = __real_vfprintf(stream, format, value);
  va_end(value);
  return count;
}

// In the "C" locale, a wide character that has a multibyte form is its own code.
static int print_wide(FILE* stream, const struct conversion* how, const wchar_t* text) {
  int length = 0;
  for (; length != how->precision && text[length] != L'\0'; length++) {
    if ((unsigned)text[length] > 0x7f) return errno = EILSEQ, EOF;
  }
  const int total = abs(how->width) > length ? abs(how->width) : length, first = how->width > 0 ? total - length : 0;
  for (int at = 0; at < total; at++) {
    if (putc(at >= first && at - first < length ? text[at - first] : ' ', stream) == EOF) return EOF;
  }
  return total;
}

static int convert(FILE* stream, const struct conversion* how, va_list* values, int printed) {
  if (how->letter == '\0') return EOF;
  if (strchr("aefgAEFG", how->letter) != NULL) {
    const long double value = how->length[0] == 'L' ? va_arg(*values, long double) : va_arg(*values, double);
    const bool is_decimal = isfinite(value) && how->letter != 'a' && how->letter != 'A';
    return is_decimal ? weir_print_real(stream, how, value) : hand_over(stream, how, (double)value);
  }
  if (how->letter == 'n') {
    memcpy(va_arg(*values, void*), &(long long){printed}, integer_bytes(how->length));
    return 0;
  }
  if (how->letter == 's' && how->length[0] == 'l') return print_wide(stream, how, va_arg(*values, const wchar_t*));
  if (strchr("bcdiopsuxX", how->letter) == NULL) return hand_over(stream, how, 0);
  // Any other integer or pointer takes one register's room.
  if (integer_bytes(how->length) > sizeof(long)) return hand_over(stream, how, va_arg(*values, long long));
  return hand_over(stream, how, va_arg(*values, long));
}

// A format that numbers its arguments cannot be taken apart, and most others need not be.
static bool needs_help(const char* format) {
  while (*format != '\0') {
    if (*format++ != '%') continue;
    for (; *format != '\0' && *format <= '9' && *format != '%'; format++) {
      if (*format == '$') return false;
    }
    if (format[0] == 'l' && format[1] == 's') return true;
    while (*format == 'l' || *format == 'h' || *format == 'z' || *format == 'j' || *format == 't') format++;
    if (*format == '\0') return false;
    const char letter = (char)(*format++ | 0x20);
    if (letter == 'a' || (letter >= 'e' && letter <= 'g') || letter == 'l' || letter == 'n' || letter == 'o')
      return true;
  }
  return false;
}

// A program may have chosen one of picolibc's smaller variants, which may take its arguments in another way.
static bool is_full_variant(void) { return __real_vfprintf == __d_vfprintf; }

int __wrap_vfprintf(FILE* stream, const char* format, va_list values) {
  if (!needs_help(format) || !is_full_variant()) return __real_vfprintf(stream, format, values);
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
