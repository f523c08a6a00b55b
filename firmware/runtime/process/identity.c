// What a process can learn of itself and its node.
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include <weir/process.h>

#include "../libc/digits.h"
#include "../libc/posix.h"

#define PAGE_BYTES 4096
#define FIRST_PID 100

static struct utsname describe_node(void) {
  struct utsname name = {"Weir", "node", "1", "lightweight kernel", "riscv64"};
  put_decimal(name.nodename + strlen(name.nodename), weir_id_of_rank(weir_process->rank).nid);
  return name;
}

REPLACEABLE int uname(struct utsname* name) {
  *name = describe_node();
  return 0;
}

REPLACEABLE int gethostname(char* name, size_t room) {
  if (strlcpy(name, describe_node().nodename, room) < room) return 0;
  errno = ENAMETOOLONG;
  return -1;
}

REPLACEABLE pid_t getpid(void) { return FIRST_PID + (pid_t)weir_process->rank; }

REPLACEABLE uid_t getuid(void) { return weir_process->uid; }

REPLACEABLE int getpagesize(void) { return PAGE_BYTES; }

REPLACEABLE long sysconf(int name) {
  if (name == _SC_PAGESIZE) return PAGE_BYTES;
  if (name == _SC_NPROCESSORS_CONF || name == _SC_NPROCESSORS_ONLN) return 1;
  if (name == _SC_PHYS_PAGES) return (weir_process->end - weir_process->start) / PAGE_BYTES;
  if (name == _SC_CLK_TCK) return CLOCKS_PER_SEC;
  errno = EINVAL;
  return -1;
}

// No signal ever comes from outside, so there is nothing to block.
REPLACEABLE int sigprocmask(int how, const sigset_t* blocked, sigset_t* old) {
  (void)how, (void)blocked;
  if (old != NULL) *old = 0;
  return 0;
}

ALSO_FOR_LIBC(getpid);
