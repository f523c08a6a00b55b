// Opening streams, temporary files, and removing files.
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "stream.h"

// The flags for open(), or -1.
static int flags_for(const char* mode) {
  if (*mode != 'r' && *mode != 'w' && *mode != 'a') return errno = EINVAL, -1;
  const int access = strchr(mode, '+') != NULL ? O_RDWR : *mode == 'r' ? O_RDONLY : O_WRONLY;
  if (*mode == 'r') return access;
  return access | O_CREAT | (*mode == 'w' ? O_TRUNC : O_APPEND) | (strchr(mode, 'x') != NULL ? O_EXCL : 0);
}

// Closes the stream if there is no descriptor.
static FILE* attach(struct stream* stream, int descriptor, int flags) {
  FILE* file = (FILE*)stream;
  stream->descriptor = descriptor;
  stream->input_at = stream->input_end = 0;
  if (descriptor < 0) {
    fclose(file);
    return NULL;
  }
  stream->reads = (flags & O_ACCMODE) != O_WRONLY;
  stream->writes = (flags & O_ACCMODE) != O_RDONLY;
  stream->appends = (flags & O_APPEND) != 0;
  if (weir_posix_isatty(descriptor)) {
    stream->buffering = descriptor == STDERR_FILENO ? _IONBF : _IOLBF;
  } else if (stream->appends && !stream->reads) {
    weir_posix_lseek(descriptor, 0, SEEK_END);
  }
  clearerr(file);
  return file;
}

REPLACEABLE FILE* fopen(const char* name, const char* mode) {
  const int flags = flags_for(mode);
  struct stream* stream = flags < 0 ? NULL : weir_stream_new();
  return stream != NULL ? attach(stream, weir_posix_open(name, flags, 0666), flags) : NULL;
}

REPLACEABLE FILE* fdopen(int descriptor, const char* mode) {
  const int flags = flags_for(mode);
  if (!weir_posix_isatty(descriptor) && weir_posix_lseek(descriptor, 0, SEEK_CUR) < 0 && errno == EBADF) return NULL;
  struct stream* stream = flags < 0 ? NULL : weir_stream_new();
  return stream != NULL ? attach(stream, descriptor, flags) : NULL;
}

// Without a name, only the mode changes.
REPLACEABLE FILE* freopen(const char* name, const char* mode, FILE* file) {
  struct stream* stream = stream_of(file);
  if (stream == NULL) return errno = EBADF, NULL;
  fflush(file);
  const int flags = flags_for(mode);
  if (name == NULL && flags >= 0) return attach(stream, stream->descriptor, flags);
  if (stream->descriptor > STDERR_FILENO) weir_posix_close(stream->descriptor);
  stream->buffering = _IOFBF;
  return attach(stream, flags < 0 ? -1 : weir_posix_open(name, flags, 0666), flags);
}

REPLACEABLE int fileno(FILE* file) {
  const int descriptor = stream_of(file) != NULL ? stream_of(file)->descriptor : -1;
  if (descriptor < 0) errno = EBADF;
  return descriptor;
}

// picolibc's takes its names from rand()'s sequence, which moves the program's and is the same on every rank.
REPLACEABLE char* tmpnam(char* name) {
  static char own[L_tmpnam];
  static uint32_t count;
  const int old_errno = errno;
  if (name == NULL) name = own;
  for (;;) {
    uint32_t number = (uint32_t)weir_posix_getpid() << 16 ^ count++;
    for (int at = 0; at < L_tmpnam - 1; at++, number /= 26) name[at] = (char)('a' + number % 26);
    name[L_tmpnam - 1] = '\0';
    const int existing = weir_posix_open(name, O_RDONLY);
    if (existing < 0) return errno = old_errno, name;
    weir_posix_close(existing);
  }
}

REPLACEABLE FILE* tmpfile(void) {
  char name[L_tmpnam];
  FILE* file = fopen(tmpnam(name), "w+x");
  if (file != NULL) weir_posix_unlink(name);
  return file;
}

REPLACEABLE int remove(const char* name) { return weir_posix_unlink(name); }
