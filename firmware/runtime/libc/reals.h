#pragma once

#include <stdio.h>

// One conversion of printf's.
struct conversion {
  char flags[8];
  int width;      // negative to pad on the right
  int precision;  // negative if there is none
  char length[3];
  char letter;
};

// For %e, %f and %g of a finite value. Returns the count of characters, or EOF.
int weir_print_real(FILE* stream, const struct conversion* how, long double value);
