// The same sequence as picolibc's, whose rand() would call a program's own random().
#include <stdlib.h>

#include "glue.h"

static uint64_t state = 1;

// Knuth's multiplier for MMIX.
static int draw(void) { return (int)((state = state * 6364136223846793005U + 1) >> 32 & RAND_MAX); }

REPLACEABLE int rand(void) { return draw(); }
REPLACEABLE long random(void) { return draw(); }
REPLACEABLE void srand(unsigned seed) { state = seed; }
REPLACEABLE void srandom(unsigned seed) { state = seed; }
