// File descriptors, on top of semihosting's handles. Those have only the modes of fopen(), and do not tell a position.
#include <errno.h>
#include <fcntl.h>
#include <semihost.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../libc/posix.h"

enum { DESCRIPTORS = 512 };

static struct file {
  off_t position;
  int handle;
  bool reads, writes, appends, is_console;
} files[DESCRIPTORS];

static int fail(int error) {
  errno = error;
  return -1;
}

// The numbers are Linux's, which are picolibc's only up to ERANGE.
static int fail_as_host(void) {
  const int error = sys_semihost_errno();
  if (error > 0 && error <= ERANGE) return fail(error);
  return fail(error == 36 ? ENAMETOOLONG : error == 39 ? ENOTEMPTY : error == 40 ? ELOOP : EIO);
}

static void open_console_once(void) {
  static bool is_open;
  if (is_open) return;
  is_open = true;
  const int modes[] = {SH_OPEN_R, SH_OPEN_W, SH_OPEN_A};
  for (int i = STDIN_FILENO; i <= STDERR_FILENO; i++)
    files[i] = (struct file){0, sys_semihost_open(":tt", modes[i]), i == STDIN_FILENO, i != STDIN_FILENO, false, true};
}

static bool is_in_use(const struct file* file) { return file->reads || file->writes; }

static struct file* find(int descriptor) {
  open_console_once();
  if (descriptor >= 0 && descriptor < DESCRIPTORS && is_in_use(&files[descriptor])) return &files[descriptor];
  fail(EBADF);
  return NULL;
}

static bool exists(const char* name) {
  const int handle = sys_semihost_open(name, SH_OPEN_R_B);
  if (handle >= 0) sys_semihost_close(handle);
  return handle >= 0;
}

// The modes for writing and appending both create a file, and the first also empties it.
static int open_handle(const char* name, int flags) {
  const bool reads = (flags & O_ACCMODE) != O_WRONLY, writes = (flags & O_ACCMODE) != O_RDONLY;
  const bool mode_creates = (flags & (O_TRUNC | O_APPEND)) != 0, may_create = (flags & O_CREAT) != 0;
  if (mode_creates && !may_create && !exists(name)) return fail_as_host();
  if (may_create && (flags & O_EXCL) && exists(name)) return fail(EEXIST);
  const int emptying = reads ? SH_OPEN_W_PLUS_B : SH_OPEN_W_B, appending = reads ? SH_OPEN_A_PLUS_B : SH_OPEN_A_B;
  const int keeping = flags & O_APPEND ? appending : writes ? SH_OPEN_R_PLUS_B : SH_OPEN_R_B;
  int handle = sys_semihost_open(name, flags & O_TRUNC ? emptying : keeping);
  if (handle < 0 && may_create && sys_semihost_errno() == ENOENT) handle = sys_semihost_open(name, emptying);
  return handle >= 0 ? handle : fail_as_host();
}

REPLACEABLE int open(const char* name, int flags, ...) {
  open_console_once();
  int descriptor = STDERR_FILENO + 1;
  while (descriptor < DESCRIPTORS && is_in_use(&files[descriptor])) descriptor++;
  if (descriptor == DESCRIPTORS) return fail(EMFILE);
  const int handle = open_handle(name, flags);
  if (handle < 0) return -1;
  files[descriptor] = (struct file){0,
                                    handle,
                                    (flags & O_ACCMODE) != O_WRONLY,
                                    (flags & O_ACCMODE) != O_RDONLY,
                                    (flags & O_APPEND) != 0,
                                    strcmp(name, ":tt") == 0};
  return descriptor;
}

REPLACEABLE int close(int descriptor) {
  struct file* file = find(descriptor);
  if (file == NULL) return -1;
  file->reads = file->writes = false;
  return sys_semihost_close(file->handle) == 0 ? 0 : fail_as_host();
}

static off_t length_of(const struct file* file) { return (intptr_t)sys_semihost_flen(file->handle); }

REPLACEABLE ssize_t read(int descriptor, void* data, size_t length) {
  struct file* file = find(descriptor);
  if (file == NULL || !file->reads) return fail(EBADF);
  const size_t left = sys_semihost_read(file->handle, data, length);
  // An error looks like the end of the file.
  if (left > length || (left == length && length != 0 && !file->is_console && file->position < length_of(file)))
    return fail_as_host();
  file->position += (off_t)(length - left);
  return (ssize_t)(length - left);
}

REPLACEABLE off_t lseek(int descriptor, off_t offset, int whence) {
  struct file* file = find(descriptor);
  if (file == NULL) return -1;
  if (file->is_console) return fail(ESPIPE);
  if (whence != SEEK_SET && whence != SEEK_CUR && whence != SEEK_END) return fail(EINVAL);
  const off_t base = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? file->position : length_of(file);
  intptr_t position = 0;
  if (base < 0) return fail_as_host();
  if (__builtin_add_overflow(base, offset, &position)) return fail(EOVERFLOW);
  if (position < 0) return fail(EINVAL);
  if (sys_semihost_seek(file->handle, position) != 0) return fail_as_host();
  return file->position = position;
}

REPLACEABLE ssize_t write(int descriptor, const void* data, size_t length) {
  struct file* file = find(descriptor);
  if (file == NULL || !file->writes) return fail(EBADF);
  if (file->appends && !file->is_console) weir_posix_lseek(descriptor, 0, SEEK_END);
  const size_t left = sys_semihost_write(file->handle, data, length);
  if (left >= length && length != 0) return fail_as_host();
  file->position += (off_t)(length - left);
  return (ssize_t)(length - left);
}

// The console is the same to a program wherever the user has redirected it.
REPLACEABLE int isatty(int descriptor) {
  const struct file* file = find(descriptor);
  return file != NULL && file->is_console;
}

REPLACEABLE int fstat(int descriptor, struct stat* result) {
  const struct file* file = find(descriptor);
  if (file == NULL) return -1;
  *result = (struct stat){.st_mode = (file->is_console ? S_IFCHR : S_IFREG) | 0600,
                          .st_nlink = 1,
                          .st_size = file->is_console ? 0 : length_of(file),
                          .st_blksize = 4096};
  return 0;
}

REPLACEABLE int stat(const char* name, struct stat* result) {
  const int descriptor = weir_posix_open(name, O_RDONLY);
  return descriptor < 0 ? -1 : weir_posix_fstat(descriptor, result) | weir_posix_close(descriptor);
}

REPLACEABLE int unlink(const char* name) { return sys_semihost_remove(name) == 0 ? 0 : fail_as_host(); }

REPLACEABLE int rename(const char* name, const char* new_name) {
  return sys_semihost_rename(name, new_name) == 0 ? 0 : fail_as_host();
}

EACH_FILE_CALL(ALSO_FOR_LIBC);
