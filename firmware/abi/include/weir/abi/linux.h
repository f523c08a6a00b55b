// As much of Linux's interface on RV64 as the lightweight kernel and the launcher serve.
#pragma once

// The launcher serves these. Each is an entry of a list: X(name, number).
// clang-format off
#define LINUX_FORWARDED_CALLS(X) \
  X(getcwd, 17) X(dup, 23) X(dup3, 24) X(fcntl, 25) X(ioctl, 29) X(flock, 32) X(mkdirat, 34) X(unlinkat, 35) \
  X(truncate, 45) X(ftruncate, 46) X(fallocate, 47) X(faccessat, 48) X(chdir, 49) X(fchdir, 50) X(fchmod, 52) \
  X(fchmodat, 53) X(openat, 56) X(close, 57) X(getdents64, 61) X(lseek, 62) X(read, 63) X(write, 64) X(readv, 65) \
  X(writev, 66) X(pread64, 67) X(pwrite64, 68) X(preadv, 69) X(pwritev, 70) X(readlinkat, 78) X(newfstatat, 79) \
  X(fstat, 80) X(fsync, 82) X(fdatasync, 83) X(umask, 166) X(renameat2, 276) X(getrandom, 278)

// The kernel serves these, and passes on mmap, msync and munmap where they concern files.
#define LINUX_KERNEL_CALLS(X) \
  X(sendfile, 71) X(pselect6, 72) X(ppoll, 73) X(sync, 81) X(exit, 93) X(exit_group, 94) X(set_tid_address, 96) \
  X(futex, 98) X(set_robust_list, 99) X(nanosleep, 101) X(getitimer, 102) X(setitimer, 103) X(clock_gettime, 113) \
  X(clock_getres, 114) X(clock_nanosleep, 115) X(sched_getscheduler, 120) X(sched_getparam, 121) \
  X(sched_setaffinity, 122) X(sched_getaffinity, 123) X(sched_yield, 124) X(sched_get_priority_max, 125) \
  X(sched_get_priority_min, 126) X(kill, 129) X(tkill, 130) X(tgkill, 131) X(sigaltstack, 132) \
  X(rt_sigsuspend, 133) X(rt_sigaction, 134) X(rt_sigprocmask, 135) X(rt_sigpending, 136) X(rt_sigtimedwait, 137) \
  X(rt_sigreturn, 139) X(times, 153) X(getpgid, 155) X(uname, 160) X(getrlimit, 163) X(setrlimit, 164) \
  X(getrusage, 165) X(prctl, 167) X(getcpu, 168) X(gettimeofday, 169) X(getpid, 172) X(getppid, 173) X(getuid, 174) \
  X(geteuid, 175) X(getgid, 176) X(getegid, 177) X(gettid, 178) X(sysinfo, 179) X(brk, 214) X(munmap, 215) \
  X(mremap, 216) X(clone, 220) X(mmap, 222) X(fadvise64, 223) X(mprotect, 226) X(msync, 227) X(mlock, 228) \
  X(munlock, 229) X(mlockall, 230) X(munlockall, 231) X(madvise, 233) X(riscv_hwprobe, 258) \
  X(riscv_flush_icache, 259) X(prlimit64, 261) X(copy_file_range, 285) X(statx, 291) X(rseq, 293) X(clone3, 435) \
  X(faccessat2, 439)
// clang-format on

#define LINUX_CALL_NUMBER(name, number) LINUX_##name = (number),
enum linux_call { LINUX_FORWARDED_CALLS(LINUX_CALL_NUMBER) LINUX_KERNEL_CALLS(LINUX_CALL_NUMBER) };

enum linux_error {
  LINUX_EPERM = 1,
  LINUX_ESRCH = 3,
  LINUX_EINTR = 4,
  LINUX_EAGAIN = 11,
  LINUX_ENOMEM = 12,
  LINUX_EACCES = 13,
  LINUX_EFAULT = 14,
  LINUX_EEXIST = 17,
  LINUX_EINVAL = 22,
  LINUX_ENOSYS = 38,
  LINUX_ETIMEDOUT = 110,
};

enum linux_rights { LINUX_PROT_READ = 1, LINUX_PROT_WRITE = 2, LINUX_PROT_EXEC = 4 };

// These differ from one kind of machine to the next.
enum linux_open_flags { LINUX_O_DIRECTORY = 0200000, LINUX_O_NOFOLLOW = 0400000, LINUX_O_TMPFILE = 020000000 };

#define LINUX_OPEN_MAX 1024
#define LINUX_USER 1000

// When every run starts: the first second of 2025, in UTC.
#define LINUX_START_DATE 1735689600
