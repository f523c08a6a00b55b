// Finds the function for each of Linux's system calls, and has those that only tell a process about itself.
#include <string.h>

#include "../../runtime/services.h"
#include "kernel.h"

int64_t forward(enum linux_call number, const uint64_t arguments[6]) {
  struct weir_forwarded_call call = {number, .task = index_of(current)};
  for (unsigned i = 0; i < 6; ++i) call.arguments[i] = arguments[i];
  TELL_LAUNCHER(FORWARD, address_of(&call));
  return call.result;
}

static int64_t forward_until_done(enum linux_call number, const uint64_t* arguments) {
  const int64_t result = forward(number, arguments);
  if (result != WEIR_CALL_LATER) return result;
  thread->shown.registers[REG_PC] -= ECALL_BYTES;
  start_waiting(FOR_RETRY, read_cycles() + job->slice_cycles);
  return (int64_t)arguments[0];
}

int64_t missing(enum linux_call number) {
  TELL_LAUNCHER(MISSING_CALL, number);
  return -LINUX_ENOSYS;
}

#define CASE(name, number) case number:
#define CALL(name, number) \
  case number:             \
    return linux_##name(arguments);

int64_t serve_linux_call(uint64_t number, const uint64_t* arguments) {
  switch (number) {
    LINUX_KERNEL_CALLS(CALL)
    LINUX_FORWARDED_CALLS(CASE)
    return forward_until_done(number, arguments);
    default:
      return missing(number);
  }
}

// Libraries try these, and do without them.
LINUX_CALL(rseq) { return -LINUX_ENOSYS; }
SAME_CALL(set_robust_list, rseq);
SAME_CALL(clone3, rseq);
SAME_CALL(statx, rseq);
SAME_CALL(faccessat2, rseq);
SAME_CALL(riscv_hwprobe, rseq);
SAME_CALL(sendfile, rseq);
SAME_CALL(copy_file_range, rseq);

// All memory is locked, files have no cache, and there is one policy of scheduling, whose number and priority are 0.
LINUX_CALL(mlock) { return 0; }
SAME_CALL(munlock, mlock);
SAME_CALL(mlockall, mlock);
SAME_CALL(munlockall, mlock);
SAME_CALL(sync, mlock);
SAME_CALL(fadvise64, mlock);
SAME_CALL(sched_getscheduler, mlock);
SAME_CALL(sched_get_priority_max, mlock);
SAME_CALL(sched_get_priority_min, mlock);

LINUX_CALL(sched_getparam) {
  int32_t* priority = WRITABLE(int32_t, arguments[1]);
  return priority != NULL ? (*priority = 0) : -LINUX_EFAULT;
}

LINUX_CALL(getpid) { return id_of_process(current); }
SAME_CALL(getpgid, getpid);
LINUX_CALL(getppid) { return 1; }
LINUX_CALL(gettid) { return id_of_thread(thread); }
LINUX_CALL(getuid) { return current->task->process.uid; }
SAME_CALL(geteuid, getuid);
SAME_CALL(getgid, getuid);
SAME_CALL(getegid, getuid);

LINUX_CALL(prctl) {
  enum { SET_NAME = 15, GET_NAME };
  if (arguments[0] != SET_NAME && arguments[0] != GET_NAME) return -LINUX_EINVAL;
  char* name = memory_of(current, arguments[1], sizeof thread->name, arguments[0] == GET_NAME);
  if (name == NULL) return -LINUX_EFAULT;
  arguments[0] == GET_NAME ? memcpy(name, thread->name, sizeof thread->name)
                           : strncpy(thread->name, name, sizeof thread->name - 1);
  return 0;
}

// glibc refuses a release that is older than the one that it was built for.
LINUX_CALL(uname) {
  struct names {
    char system[65], node[65], release[65], version[65], machine[65], domain[65];
  }* names = WRITABLE(struct names, arguments[0]);
  if (names == NULL) return -LINUX_EFAULT;
  memset(names, 0, sizeof *names);
  memcpy(names->system, "Linux", 5);
  memcpy(names->node, "node", 4);
  memcpy(names->release, "6.1.0", 5);
  memcpy(names->version, "Weir's lightweight kernel", 25);
  memcpy(names->machine, "riscv64", 7);
  char* digit = names->node + 4;
  for (uint32_t rest = job->node / 10; rest != 0; rest /= 10) ++digit;
  for (uint32_t rest = job->node; digit >= names->node + 4; rest /= 10) *digit-- = (char)('0' + rest % 10);
  return 0;
}

LINUX_CALL(sysinfo) {
  struct facts {
    uint64_t uptime, loads[3], memory, free_memory, others[4];
    uint16_t processes;
    uint64_t high_memory[2];
    uint32_t unit;
  }* facts = WRITABLE(struct facts, arguments[0]);
  if (facts == NULL) return -LINUX_EFAULT;
  const uint64_t bytes = current->task->process.end;
  *facts = (struct facts){read_cycles() / job->clock_hertz, .memory = bytes, .free_memory = bytes - bytes_ever_used(),
                          .processes = (uint16_t)job->count, .unit = 1};
  return 0;
}

// A process may ask for any limit up to the fixed one, which stays as it is.
static int64_t limit(uint64_t resource, uint64_t wanted_at, uint64_t old_at) {
  enum { STACK = 3, CORE_FILE = 4, OPEN_FILES = 7, RESOURCES = 16 };
  struct limit {
    uint64_t soft, hard;
  }* old = WRITABLE(struct limit, old_at);
  const struct limit* wanted = READABLE(struct limit, wanted_at);
  const uint64_t most = resource == STACK        ? current->task->process.end - job->stack_limit
                        : resource == OPEN_FILES ? LINUX_OPEN_MAX
                        : resource == CORE_FILE  ? 0
                                                 : UINT64_MAX;
  if (resource >= RESOURCES || (wanted != NULL && wanted->soft > wanted->hard)) return -LINUX_EINVAL;
  if (wanted != NULL && wanted->hard > most) return -LINUX_EPERM;
  if (old != NULL) *old = (struct limit){most, most};
  return 0;
}

LINUX_CALL(prlimit64) { return limit((uint32_t)arguments[1], arguments[2], arguments[3]); }
LINUX_CALL(getrlimit) { return limit((uint32_t)arguments[0], 0, arguments[1]); }
LINUX_CALL(setrlimit) { return limit((uint32_t)arguments[0], arguments[1], 0); }
