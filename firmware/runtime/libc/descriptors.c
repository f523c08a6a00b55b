// The calls of POSIX that follow from others, for the kinds of image that have files.
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "posix.h"

REPLACEABLE int creat(const char* name, mode_t mode) {
  return weir_posix_open(name, O_WRONLY | O_CREAT | O_TRUNC, mode);
}

REPLACEABLE ssize_t pread(int descriptor, void* data, size_t length, off_t offset) {
  const off_t old = weir_posix_lseek(descriptor, 0, SEEK_CUR);
  const ssize_t result =
      weir_posix_lseek(descriptor, offset, SEEK_SET) < 0 ? -1 : weir_posix_read(descriptor, data, length);
  if (old >= 0) weir_posix_lseek(descriptor, old, SEEK_SET);
  return result;
}

REPLACEABLE ssize_t pwrite(int descriptor, const void* data, size_t length, off_t offset) {
  const off_t old = weir_posix_lseek(descriptor, 0, SEEK_CUR);
  const ssize_t result =
      weir_posix_lseek(descriptor, offset, SEEK_SET) < 0 ? -1 : weir_posix_write(descriptor, data, length);
  if (old >= 0) weir_posix_lseek(descriptor, old, SEEK_SET);
  return result;
}

REPLACEABLE int access(const char* name, int mode) {
  (void)mode;
  return weir_posix_stat(name, &(struct stat){0});
}

// Writes are never held back.
REPLACEABLE int fsync(int descriptor) { return weir_posix_fstat(descriptor, &(struct stat){0}); }

// abort() and a failed assert() end here.
REPLACEABLE int kill(pid_t process, int signal) {
  if (process != weir_posix_getpid()) {
    errno = ESRCH;
    return -1;
  }
  if (signal == 0) return 0;
  fflush(NULL);
  _exit(128 + signal);
}

ALSO_FOR_LIBC(kill);
