#include <signal.h>
#include <unistd.h>

#include <weir/common.h>

#include "console.h"
#include "libc/posix.h"

_Noreturn void weir_fail(const char* message) {
  for (; *message != '\0'; message++) weir_console_put(*message, true);
  weir_console_put('\n', true);
  _exit(1);
}

// abort() and a failed assert() end here.
REPLACEABLE pid_t getpid(void) { return 1; }

REPLACEABLE int kill(pid_t process, int signal) {
  (void)process;
  _exit(128 + signal);
}

ALSO_FOR_LIBC(getpid);
ALSO_FOR_LIBC(kill);
