// The state of random numbers, which C gives to a whole program and picolibc to each thread. It belongs to the image,
// or every invocation would draw the same numbers.
#include <stdatomic.h>
#include <stdlib.h>

#include "libc/glue.h"

static uint64_t advance(_Atomic uint64_t* state, uint64_t factor, uint64_t addend) {
  uint64_t old = atomic_load(state);
  while (!atomic_compare_exchange_weak(state, &old, old * factor + addend)) continue;
  return old * factor + addend;
}

// Knuth's multiplier for MMIX, which gives the sequence that a host program has.
static _Atomic uint64_t rand_state = 1;

static int draw(void) { return (int)(advance(&rand_state, 6364136223846793005U, 1) >> 32 & RAND_MAX); }

REPLACEABLE long random(void) { return draw(); }
REPLACEABLE void srandom(unsigned seed) { rand_state = seed; }
REPLACEABLE int rand(void) { return draw(); }
REPLACEABLE void srand(unsigned seed) { rand_state = seed; }

// POSIX defines these. The state is the low 48 bits.
static _Atomic uint64_t rand48_state = 0x1234abcd330e;

static uint64_t next48(void) { return advance(&rand48_state, 0x5deece66d, 0xb) & 0xffffffffffff; }

REPLACEABLE double drand48(void) { return (double)next48() * 0x1p-48; }
REPLACEABLE long lrand48(void) { return (long)(next48() >> 17); }
REPLACEABLE long mrand48(void) { return (int32_t)(next48() >> 16); }
REPLACEABLE void srand48(long seed) { rand48_state = (uint64_t)(uint32_t)seed << 16 | 0x330e; }

REPLACEABLE unsigned short* seed48(unsigned short seed[3]) {
  static _Thread_local unsigned short before[3];
  const uint64_t old = atomic_exchange(&rand48_state, (uint64_t)seed[2] << 32 | (uint32_t)seed[1] << 16 | seed[0]);
  for (int i = 0; i < 3; i++) before[i] = (unsigned short)(old >> 16 * i);
  return before;
}
