// Signals' actions belong to the whole image, where picolibc gives them to each thread.
#include <errno.h>
#include <signal.h>

#include "posix.h"

enum { SIGNALS = 32 };
typedef void (*action)(int);
static volatile action actions[SIGNALS];

REPLACEABLE action signal(int number, action wanted) {
  if (number <= 0 || number >= SIGNALS) return errno = EINVAL, SIG_ERR;
  const action old = actions[number];
  actions[number] = wanted;
  return old;
}

REPLACEABLE int raise(int number) {
  if (number < 0 || number >= SIGNALS) return errno = EINVAL, -1;
  const action chosen = number == 0 ? SIG_IGN : actions[number];
  if (chosen == SIG_DFL) return weir_posix_kill(weir_posix_getpid(), number);
  if (chosen != SIG_IGN) chosen(number);
  return 0;
}
