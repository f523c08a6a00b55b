// Multiplies and divides numbers of every size: greatest common divisors, modular powers, primes and decimal digits.
#include <stdint.h>
#include <stdio.h>

#ifndef SCALE
#define SCALE 10
#endif
#ifndef SHRINK
#define SHRINK 0
#endif

static uint32_t divisor_of(uint32_t a, uint32_t b) {
  while (b != 0) {
    const uint32_t rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}

static uint32_t power(uint32_t base, uint32_t exponent, uint32_t modulus) {
  uint64_t result = 1;
  for (uint64_t square = base; exponent != 0; exponent >>= 1, square = square * square % modulus) {
    if (exponent & 1) result = result * square % modulus;
  }
  return result;
}

static int is_prime(int32_t number) {
  for (int32_t factor = 2; factor * factor <= number; factor++) {
    if (number % factor == 0) return 0;
  }
  return 1;
}

static int32_t sum_of_digits(int32_t number, int32_t base) {
  int32_t sum = 0;
  for (; number != 0; number /= base) sum += number % base;
  return sum;
}

int main(void) {
  uint32_t state = 1;
  uint32_t sum = 0;
  for (int round = 0; round < 12000 * SCALE >> SHRINK; round++) {
    const uint32_t last = state;
    state = state * 1664525 + 1013904223;
    sum = sum * 31 + divisor_of(state, last >> round % 32) + power(state, last >> 24, last | 1);
    sum += is_prime((int32_t)(state >> 18)) + sum_of_digits((int32_t)state, round % 2 == 0 ? 10 : -7);
  }
  printf("arithmetic %08lx\n", (unsigned long)sum);
  return 0;
}
