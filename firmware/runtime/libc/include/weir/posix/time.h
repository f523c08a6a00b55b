/* picolibc 1.8.10 uses pid_t here without declaring it, and 1.8 lacks timespec_get(). */
#pragma once
#pragma GCC system_header

#include <sys/types.h>
#include_next <time.h>

#if __ISO_C_VISIBLE >= 2011 && !defined TIME_UTC
#define TIME_UTC 1
#ifdef __cplusplus
extern "C"
#endif
    int
    timespec_get(struct timespec* result, int base);
#endif
