/* picolibc's inline functions use these names even in C89, which leaves them to the program. */
#pragma once
#pragma GCC system_header

#include <sys/cdefs.h>

#if __ISO_C_VISIBLE >= 1999
#include_next <math.h>
#else
#define FP_NAN 0
#define FP_INFINITE 1
#define FP_ZERO 2
#define FP_SUBNORMAL 3
#define FP_NORMAL 4
#include_next <math.h>
#undef FP_NAN
#undef FP_INFINITE
#undef FP_ZERO
#undef FP_SUBNORMAL
#undef FP_NORMAL
#endif
