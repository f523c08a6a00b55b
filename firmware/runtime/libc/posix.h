// The calls under the C library. ISO C lets a program use a name such as `write` for anything, so the library calls
// each by a second name, which the kind of image gives it with ALSO_FOR_LIBC.
#pragma once

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "glue.h"

#define DECLARE_FOR_LIBC(name) extern __typeof__(name) weir_posix_##name
#define ALSO_FOR_LIBC(name) DECLARE_FOR_LIBC(name) __attribute__((alias(#name)))

// What each kind of image that has files provides.
#define EACH_FILE_CALL(DO) \
  DO(open);                \
  DO(close);               \
  DO(read);                \
  DO(write);               \
  DO(lseek);               \
  DO(isatty);              \
  DO(unlink);              \
  DO(stat);                \
  DO(fstat)

EACH_FILE_CALL(DECLARE_FOR_LIBC);
DECLARE_FOR_LIBC(sbrk);
DECLARE_FOR_LIBC(getpid);
int weir_posix_kill(pid_t process, int signal);
extern char** weir_posix_environ;
