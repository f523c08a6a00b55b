// picolibc declares these and does not define them.
#include <stdlib.h>
#include <unistd.h>

#include "glue.h"

enum { MOST_CALLS = 32 };
static void (*calls[MOST_CALLS])(void);
static int count;

REPLACEABLE int at_quick_exit(void (*call)(void)) {
  if (count == MOST_CALLS) return -1;
  calls[count++] = call;
  return 0;
}

REPLACEABLE void quick_exit(int code) {
  while (count > 0) calls[--count]();
  _exit(code);
}
