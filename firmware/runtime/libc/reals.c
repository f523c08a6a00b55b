// Prints a real number from all of its decimal digits, so that any precision is exact and is rounded only once.
#include "reals.h"

#include <ctype.h>
#include <float.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define WORD_DIGITS 9
#define WORD_BASE 1000000000

// A long double's bits, lowest first.
enum { LIMBS = 4 };
typedef uint32_t wide[LIMBS];

static bool is_zero(const wide number) { return (number[0] | number[1] | number[2] | number[3]) == 0; }

// Returns the remainder.
static uint32_t divide(wide number, uint32_t divisor) {
  uint64_t left = 0;
  for (int i = LIMBS - 1; i >= 0; i--) {
    if ((left = left << 32 | number[i]) == 0) continue;
    number[i] = (uint32_t)(left / divisor);
    left -= (uint64_t)number[i] * divisor;
  }
  return (uint32_t)left;
}

// 0.digits times 10 to the `point`. The last digit is not 0.
struct decimal {
  char* digits;
  int count;
  int point;
};

static void trim(struct decimal* number) {
  while (number->count > 0 && number->digits[number->count - 1] == '0') number->count--;
}

// Each bit gives less than one digit.
static int most_digits(int exponent) { return LDBL_MANT_DIG + abs(exponent) + WORD_DIGITS; }

// Halving is multiplying by 5 and moving the point.
static struct decimal expand(wide mantissa, int exponent, char* digits) {
  uint32_t words[most_digits(exponent) / WORD_DIGITS + 1];
  int used = 0, count = 0;
  while (!is_zero(mantissa)) words[used++] = divide(mantissa, WORD_BASE);
  for (int left = abs(exponent); left > 0;) {
    uint64_t factor = 1, carry = 0;
    for (; left > 0 && factor < WORD_BASE / 5; left--) factor *= exponent < 0 ? 5 : 2;
    for (int i = 0; i < used; i++, carry /= WORD_BASE) words[i] = (carry += words[i] * factor) % WORD_BASE;
    if (carry != 0) words[used++] = (uint32_t)carry;
  }
  for (int i = used - 1; i >= 0; i--, count += WORD_DIGITS) {
    for (int at = WORD_DIGITS - 1; at >= 0; at--, words[i] /= 10) digits[count + at] = (char)('0' + words[i] % 10);
  }
  for (; count > 0 && *digits == '0'; count--) digits++;
  struct decimal number = {digits, count, count == 0 ? 1 : count + (exponent < 0 ? exponent : 0)};
  trim(&number);
  return number;
}

// A tie goes to the even digit.
static void round_to(struct decimal* number, long kept) {
  if (kept >= number->count) return;
  char* digits = number->digits;
  const bool is_tie = kept + 1 == number->count && digits[kept] == '5';
  const bool goes_up = kept >= 0 && (is_tie ? kept > 0 && digits[kept - 1] % 2 != 0 : digits[kept] >= '5');
  number->count = kept < 0 ? 0 : (int)kept;
  while (goes_up && number->count > 0 && digits[number->count - 1] == '9') number->count--;
  if (goes_up && number->count == 0) {
    digits[number->count++] = '0';
    number->point++;
  }
  if (goes_up) digits[number->count - 1]++;
  trim(number);
}

static bool repeat(FILE* stream, char character, int times) {
  while (times > 0 && putc(character, stream) != EOF) times--;
  return times <= 0;
}

static bool put_digits(FILE* stream, struct decimal number, int first, int count) {
  bool is_written = true;
  for (int at = first; at < first + count; at++)
    is_written &= putc(at >= 0 && at < number.count ? number.digits[at] : '0', stream) != EOF;
  return is_written;
}

static int print(FILE* stream, const struct conversion* how, bool is_negative, struct decimal number) {
  const int style = tolower(how->letter), precision = how->precision < 0 ? 6 : how->precision;
  const bool keeps_all = strchr(how->flags, '#') != NULL;
  const int significant = precision ?: 1;
  round_to(&number, style == 'g' ? significant : (long)precision + (style == 'e' ? 1 : number.point));
  const int power = number.point - 1;
  const bool has_power = style == 'e' || (style == 'g' && (power < -4 || power >= significant));
  const int point = has_power ? 1 : number.point, whole = point > 0 ? point : 1;
  int places = style != 'g' ? precision : (keeps_all ? significant : number.count) - point;
  if (places < 0) places = 0;

  char suffix[16] = "";
  if (has_power) sprintf(suffix, "%c%+03d", isupper(how->letter) ? 'E' : 'e', power);
  const char* sign = is_negative ? "-" : strchr(how->flags, '+') ? "+" : strchr(how->flags, ' ') ? " " : "";
  const bool has_point = places != 0 || keeps_all;
  const int length = (int)(strlen(sign) + strlen(suffix)) + whole + has_point + places;
  const int padding = abs(how->width) > length ? abs(how->width) - length : 0;
  const int after = how->width < 0 ? padding : 0, zeros = strchr(how->flags, '0') ? padding - after : 0;
  const bool is_written = repeat(stream, ' ', padding - after - zeros) && fputs(sign, stream) != EOF &&
                          repeat(stream, '0', zeros) && put_digits(stream, number, point - whole, whole) &&
                          repeat(stream, '.', has_point) && put_digits(stream, number, point, places) &&
                          fputs(suffix, stream) != EOF && repeat(stream, ' ', after);
  return is_written ? length + padding : EOF;
}

int weir_print_real(FILE* stream, const struct conversion* how, long double value) {
  const int fraction_bits = LDBL_MANT_DIG - 1, bias = LDBL_MAX_EXP - 1;
  const uint32_t leading_one = 1U << fraction_bits % 32;
  wide mantissa;
  memcpy(mantissa, &value, sizeof mantissa);
  const uint32_t top = mantissa[LIMBS - 1];
  const int biased = (int)(top / leading_one) & (2 * bias + 1);
  mantissa[LIMBS - 1] = top % leading_one | (biased != 0 ? leading_one : 0);
  int exponent = is_zero(mantissa) ? 0 : (biased ?: 1) - bias - fraction_bits;
  for (; !is_zero(mantissa) && (uint8_t)mantissa[0] == 0; exponent += 8) {
    for (int i = 0; i < LIMBS; i++) mantissa[i] = mantissa[i] >> 8 | (i + 1 < LIMBS ? mantissa[i + 1] << 24 : 0);
  }
  char digits[most_digits(exponent)];
  return print(stream, how, top >> 31, expand(mantissa, exponent, digits));
}
