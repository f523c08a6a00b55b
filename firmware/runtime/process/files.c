// File descriptors, which the simulator serves.
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <weir/abi/files.h>
#include <weir/process.h>

#include "../libc/posix.h"

static int fail(int error) {
  errno = error;
  return -1;
}

static int call(enum weir_file_service service, const char* name, uint32_t descriptor, const void* data,
                size_t length) {
  if (name != NULL && *name == '\0') return fail(ENOENT);
  const struct weir_service_call request = {service, address_of(name), address_of(data),
                                            length > INT32_MAX ? INT32_MAX : length,
                                            (uint64_t)weir_process->rank << 32 | descriptor};
  const int result = (int)weir_service(&request);
  return result >= 0 ? result : fail(result == -1 ? EFAULT : -result);
}

REPLACEABLE int open(const char* name, int flags, ...) {
  const int access = flags & O_ACCMODE;
  const uint32_t how = (access != O_WRONLY ? WEIR_OPEN_READ : 0) | (access != O_RDONLY ? WEIR_OPEN_WRITE : 0) |
                       (flags & O_APPEND ? WEIR_OPEN_APPEND : 0) | (flags & O_CREAT ? WEIR_OPEN_CREATE : 0) |
                       (flags & O_TRUNC ? WEIR_OPEN_TRUNCATE : 0) | (flags & O_EXCL ? WEIR_OPEN_EXCLUSIVE : 0);
  return call(WEIR_FILE_OPEN, name, how, NULL, 0);
}

REPLACEABLE int close(int descriptor) { return call(WEIR_FILE_CLOSE, NULL, descriptor, NULL, 0); }

REPLACEABLE ssize_t read(int descriptor, void* data, size_t length) {
  if (descriptor == STDIN_FILENO && weir_process->rank != 0) return 0;
  return call(WEIR_FILE_READ, NULL, descriptor, data, length);
}

REPLACEABLE ssize_t write(int descriptor, const void* data, size_t length) {
  return call(WEIR_FILE_WRITE, NULL, descriptor, data, length);
}

REPLACEABLE off_t lseek(int descriptor, off_t offset, int whence) {
  struct weir_file_position position = {offset, whence};
  return call(WEIR_FILE_SEEK, NULL, descriptor, &position, sizeof position) ?: position.offset;
}

REPLACEABLE int ftruncate(int descriptor, off_t size) {
  return call(WEIR_FILE_TRUNCATE, NULL, descriptor, &(struct weir_file_position){size, SEEK_SET},
              sizeof(struct weir_file_position));
}

// The console is the same to a program wherever the user has redirected it.
REPLACEABLE int isatty(int descriptor) { return descriptor >= 0 && descriptor <= STDERR_FILENO; }

static int describe(const char* name, int descriptor, struct stat* result) {
  struct weir_file_status status = {0, 0};
  const bool is_console = name == NULL && isatty(descriptor);
  if (!is_console && call(WEIR_FILE_STATUS, name, descriptor, &status, sizeof status) != 0) return -1;
  *result = (struct stat){.st_mode = is_console         ? S_IFCHR | 0600
                                     : status.is_folder ? S_IFDIR | 0700
                                                        : S_IFREG | 0600,
                          .st_nlink = 1,
                          .st_size = (off_t)status.size,
                          .st_blksize = 4096};
  return 0;
}

REPLACEABLE int stat(const char* name, struct stat* result) { return describe(name, -1, result); }

REPLACEABLE int fstat(int descriptor, struct stat* result) { return describe(NULL, descriptor, result); }

REPLACEABLE int unlink(const char* name) { return call(WEIR_FILE_REMOVE, name, 0, NULL, 0); }

REPLACEABLE int rmdir(const char* name) { return call(WEIR_FILE_REMOVE, name, 0, NULL, 0); }

REPLACEABLE int rename(const char* name, const char* new_name) {
  return call(WEIR_FILE_RENAME, name, 0, new_name, strlen(new_name));
}

REPLACEABLE int mkdir(const char* name, mode_t mode) {
  (void)mode;
  return call(WEIR_FILE_MAKE_FOLDER, name, 0, NULL, 0);
}

// Where that is on the host must not change a run.
REPLACEABLE char* getcwd(char* name, size_t room) {
  if (name == NULL) return strdup(".");
  return strlcpy(name, ".", room) < room ? name : (fail(ERANGE), NULL);
}

EACH_FILE_CALL(ALSO_FOR_LIBC);
