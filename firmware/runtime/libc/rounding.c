// Turns digits into binary with whole numbers of any length, so that the result is rounded only once.
#include "rounding.h"

#include <errno.h>
#include <float.h>
#include <stdlib.h>
#include <string.h>

enum { WORD_BITS = 32, MOST_WORDS = sizeof(long double) / sizeof(uint32_t), FIVES_PER_WORD = 13 };

struct format {
  int precision, bias;
};

// The words, lowest first, times 2 to the `exponent`.
struct binary {
  uint32_t* words;
  int used;
  long exponent;
  bool is_cut_short;
};

static void multiply_and_add(struct binary* number, uint32_t factor, uint64_t carry) {
  for (int i = 0; i < number->used; i++, carry >>= WORD_BITS)
    number->words[i] = (uint32_t)(carry += (uint64_t)number->words[i] * factor);
  if (carry != 0) number->words[number->used++] = (uint32_t)carry;
}

static void divide(struct binary* number, uint32_t divisor) {
  uint64_t left = 0;
  for (int i = number->used - 1; i >= 0; i--) {
    left = left << WORD_BITS | number->words[i];
    number->words[i] = (uint32_t)(left / divisor);
    left -= (uint64_t)number->words[i] * divisor;
  }
  number->used -= number->words[number->used - 1] == 0;
  number->is_cut_short |= left != 0;
}

static void take_digits(struct binary* number, const struct numeral* numeral) {
  const uint32_t base = numeral->is_hex ? 16 : 10;
  for (int at = 0; at < numeral->count;) {
    uint32_t factor = 1, value = 0;
    for (; at < numeral->count && factor <= UINT32_MAX / 16; factor *= base)
      value = value * base + numeral->digits[at++];
    multiply_and_add(number, factor, value);
  }
}

static void scale_by_fives(struct binary* number, long fives) {
  for (long left = labs(fives); left > 0;) {
    uint32_t factor = 1;
    for (int i = 0; i < FIVES_PER_WORD && left > 0; i++, left--) factor *= 5;
    if (fives < 0) {
      divide(number, factor);
    } else {
      multiply_and_add(number, factor, 0);
    }
  }
}

static uint32_t word_at(const struct binary* number, long index) {
  return index >= 0 && index < number->used ? number->words[index] : 0;
}

static uint32_t bits_from(const struct binary* number, long lowest) {
  const long index = lowest >> 5;
  return (uint32_t)(((uint64_t)word_at(number, index + 1) << WORD_BITS | word_at(number, index)) >> (lowest & 31));
}

static bool has_bits_below(const struct binary* number, long bit) {
  for (int i = 0; i < number->used && i < bit >> 5; i++) {
    if (number->words[i] != 0) return true;
  }
  return number->is_cut_short || (word_at(number, bit >> 5) & ((1U << (bit & 31)) - 1)) != 0;
}

static void add_at(uint32_t result[MOST_WORDS], int bit, uint32_t value) {
  uint64_t carry = (uint64_t)value << bit % WORD_BITS;
  for (int i = bit / WORD_BITS; i < MOST_WORDS && carry != 0; i++, carry >>= WORD_BITS)
    result[i] = (uint32_t)(carry += result[i]);
}

static void set_infinite(uint32_t result[MOST_WORDS], struct format format) {
  add_at(result, format.precision - 1, 2 * format.bias + 1);
}

// A tie goes to the even neighbour. Returns whether the result is in range.
static bool pack(const struct binary* number, struct format format, uint32_t result[MOST_WORDS]) {
  const long top =
      number->exponent + (long)WORD_BITS * number->used - 1 - __builtin_clz(word_at(number, number->used - 1));
  if (top > format.bias) return set_infinite(result, format), false;
  const long power = top > -format.bias ? top : 1 - format.bias,
             unit = power - (format.precision - 1) - number->exponent;
  for (int bit = 0; bit < format.precision; bit += WORD_BITS) result[bit / WORD_BITS] = bits_from(number, unit + bit);
  const bool has_half = bits_from(number, unit - 1) & 1, has_more = has_bits_below(number, unit - 1);
  // The leading bit adds 1 to the exponent, and so does a carry out of the fraction.
  add_at(result, format.precision - 1, (uint32_t)(power + format.bias - 1));
  add_at(result, 0, has_half && (has_more || (result[0] & 1) != 0));
  const int biased = (int)(result[(format.precision - 1) / WORD_BITS] >> (format.precision - 1) % WORD_BITS);
  return biased == 0 ? !has_half && !has_more : biased <= 2 * format.bias;
}

// A power of 10 is one of 5 and one of 2. A 5 is less than 7/3 bits, and a 2 less than a third of a digit.
static bool round_finite(const struct numeral* numeral, struct format format, uint32_t result[MOST_WORDS]) {
  const long fives = numeral->is_hex ? 0 : numeral->exponent, magnitude = numeral->is_hex ? 0 : fives + numeral->count;
  if (magnitude > format.bias / 3) return set_infinite(result, format), false;
  if (magnitude < -(format.bias + format.precision) / 3) return false;
  const int fives_bits = (int)labs(fives) * 7 / 3 + 1;
  // Zeros below the digits leave a quotient more bits than the result has.
  const int lacking = format.precision + 2 + fives_bits - 3 * (numeral->count - 1);
  const int zeros = fives < 0 && lacking > 0 ? lacking / WORD_BITS + 1 : 0;
  uint32_t words[zeros + (4 * numeral->count + (fives > 0 ? fives_bits : 0)) / WORD_BITS + 1];
  struct binary number = {words + zeros, 0, numeral->exponent - (long)WORD_BITS * zeros, numeral->has_lost_digits};
  take_digits(&number, numeral);
  number.words = memset(words, 0, zeros * sizeof *words);
  number.used += zeros;
  scale_by_fives(&number, fives);
  return pack(&number, format, result);
}

void weir_round_numeral(const struct numeral* numeral, void* target, size_t bytes) {
  const struct format format = bytes == sizeof(float)    ? (struct format){FLT_MANT_DIG, FLT_MAX_EXP - 1}
                               : bytes == sizeof(double) ? (struct format){DBL_MANT_DIG, DBL_MAX_EXP - 1}
                                                         : (struct format){LDBL_MANT_DIG, LDBL_MAX_EXP - 1};
  uint32_t result[MOST_WORDS] = {0};
  if (numeral->kind != FINITE) {
    set_infinite(result, format);
    add_at(result, format.precision - 2, numeral->kind == NOT_A_NUMBER);
  } else if (numeral->count != 0 && !round_finite(numeral, format, result)) {
    errno = ERANGE;
  }
  add_at(result, 8 * (int)bytes - 1, numeral->is_negative);
  memcpy(target, result, bytes);
}
