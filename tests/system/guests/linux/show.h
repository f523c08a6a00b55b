#pragma once

#include <errno.h>
#include <stdio.h>
#include <string.h>

// Prints a call's result, or its error.
#define SHOW(call)                                                                                \
  do {                                                                                            \
    const long shown = (long)(call);                                                              \
    shown == -1 ? printf("%s: %s\n", #call, strerror(errno)) : printf("%s: %ld\n", #call, shown); \
  } while (0)
