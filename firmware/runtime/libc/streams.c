// Buffered reading and writing, the standard streams, and the list of those that are open.
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "stream.h"

enum { FILE_BUFFER_BYTES = 4096 };

static struct stream* all;

static int fail(struct stream* stream, int error) {
  ((FILE*)stream)->flags |= __SERR;
  errno = error;
  return EOF;
}

// Returns how many were written.
static size_t write_through(struct stream* stream, const char* bytes, size_t count) {
  size_t done = 0;
  while (done < count) {
    const ssize_t written = weir_posix_write(stream->descriptor, bytes + done, count - done);
    if (written <= 0) return fail(stream, errno), done;
    done += written;
  }
  return done;
}

static int flush_output(struct stream* stream) {
  const size_t count = stream->output_bytes;
  stream->output_bytes = 0;
  return write_through(stream, stream->buffer, count) == count ? 0 : EOF;
}

// What was read ahead goes back to the file. The console cannot take it, so there it stays.
static int flush(FILE* file) {
  struct stream* stream = stream_of(file);
  if (unread_bytes(stream) != 0 && !weir_posix_isatty(stream->descriptor)) {
    weir_posix_lseek(stream->descriptor, -unread_bytes(stream), SEEK_CUR);
    stream->input_at = stream->input_end = 0;
  }
  return flush_output(stream);
}

static bool begin_output(struct stream* stream) {
  if (!stream->writes) return fail(stream, EBADF), false;
  if (stream->input_at != 0 || stream->input_end != 0) {
    flush((FILE*)stream);
    stream->input_at = stream->input_end = 0;
  }
  return true;
}

static int put(char character, FILE* file) {
  struct stream* stream = (struct stream*)file;
  if (stream->output_bytes == 0 && !begin_output(stream)) return EOF;
  stream->buffer[stream->output_bytes++] = character;
  const bool is_due = stream->output_bytes == stream->size || stream->buffering == _IONBF ||
                      (character == '\n' && stream->buffering == _IOLBF);
  return is_due && flush_output(stream) != 0 ? EOF : (unsigned char)character;
}

// Returns 0 at the end and after an error, and marks the stream with which it was.
static size_t read_through(struct stream* stream, char* bytes, size_t count) {
  FILE* file = (FILE*)stream;
  if (!stream->reads) return fail(stream, EBADF), 0;
  if (feof(file) || flush_output(stream) != 0) return 0;
  if (stream->descriptor == STDIN_FILENO) fflush(stdout);  // shows a prompt
  const ssize_t got = weir_posix_read(stream->descriptor, bytes, count);
  if (got <= 0) file->flags |= got == 0 ? __SEOF : __SERR;
  return got < 0 ? 0 : got;
}

static bool refill(struct stream* stream) {
  stream->input_at = stream->input_end = 0;
  stream->input_end = (int)read_through(stream, stream->buffer, stream->buffering == _IONBF ? 1 : stream->size);
  return stream->input_end != 0;
}

int weir_stream_get(FILE* file) {
  struct stream* stream = (struct stream*)file;
  if (unread_bytes(stream) == 0 && !refill(stream)) return feof(file) ? _FDEV_EOF : _FDEV_ERR;
  return (unsigned char)stream->buffer[stream->input_at++];
}

// The standard lets a stream keep its own buffer.
static int set_buffering(FILE* file, char* buffer, int buffering, size_t size) {
  (void)buffer, (void)size;
  if (buffering != _IOFBF && buffering != _IOLBF && buffering != _IONBF) return errno = EINVAL, EOF;
  stream_of(file)->buffering = buffering;
  return flush(file);
}

static int close_stream(FILE* file) {
  struct stream* stream = stream_of(file);
  const int result = flush(file) | (stream->descriptor > STDERR_FILENO ? weir_posix_close(stream->descriptor) : 0);
  stream->reads = stream->writes = false;
  stream->descriptor = -1;
  if (stream->link == NULL) return result;
  *stream->link = stream->next;
  if (stream->next != NULL) stream->next->link = stream->link;
  free(stream);
  return result;
}

// Each direction is refused by the stream itself, which can then mark the error.
#define FUNCTIONS FDEV_SETUP_EXT(put, weir_stream_get, flush, close_stream, NULL, set_buffering, __SRD | __SWR)
#define STANDARD(descriptor, buffering, ...) \
  [descriptor] = {FUNCTIONS, descriptor, buffering, .buffer = buffers[descriptor] + PUSHBACK_BYTES, BUFSIZ, __VA_ARGS__}

static char buffers[3][PUSHBACK_BYTES + BUFSIZ];
static struct stream standard[] = {STANDARD(STDIN_FILENO, _IOLBF, .reads = true),
                                   STANDARD(STDOUT_FILENO, _IOLBF, .writes = true),
                                   STANDARD(STDERR_FILENO, _IONBF, .writes = true)};

REPLACEABLE FILE* const stdin = (FILE*)&standard[STDIN_FILENO];
REPLACEABLE FILE* const stdout = (FILE*)&standard[STDOUT_FILENO];
REPLACEABLE FILE* const stderr = (FILE*)&standard[STDERR_FILENO];

struct stream* weir_stream_new(void) {
  struct stream* stream = malloc(sizeof *stream + PUSHBACK_BYTES + FILE_BUFFER_BYTES);
  if (stream == NULL) return NULL;
  *stream = (struct stream){FUNCTIONS,         -1,          _IOFBF, .buffer = (char*)(stream + 1) + PUSHBACK_BYTES,
                            FILE_BUFFER_BYTES, .next = all, &all};
  if (all != NULL) all->link = &stream->next;
  return all = stream;
}

REPLACEABLE int fflush(FILE* file) {
  if (file != NULL) return file->flush != NULL ? file->flush(file) : 0;
  int result = flush_output(&standard[STDOUT_FILENO]) | flush_output(&standard[STDERR_FILENO]);
  for (struct stream* stream = all; stream != NULL; stream = stream->next) result |= flush_output(stream);
  return result;
}

// It runs after the program's own destructors.
__attribute__((destructor(101))) static void flush_at_exit(void) { fflush(NULL); }

REPLACEABLE int(fgetc)(FILE* file) {
  if (file->unget != 0) {
    const int pushed = (int)file->unget - 1;
    file->unget = 0;
    return pushed;
  }
  const int next = file->flags & __SRD ? file->get(file) : _FDEV_ERR;
  if (next < 0) file->flags |= next == _FDEV_EOF ? __SEOF : __SERR;
  return next < 0 ? EOF : next;
}

REPLACEABLE int(getc)(FILE* file) { return (fgetc)(file); }

// A file has room for several, so that a program can push one back after scanf() has.
REPLACEABLE int ungetc(int character, FILE* file) {
  struct stream* stream = stream_of(file);
  if (character == EOF) return EOF;
  if (stream != NULL) {
    if (!stream->reads || stream->input_at == -PUSHBACK_BYTES || flush_output(stream) != 0) return EOF;
    stream->buffer[--stream->input_at] = (char)character;
  } else {
    if (file->unget != 0) return EOF;
    file->unget = (unsigned char)character + 1;
  }
  file->flags &= ~__SEOF;
  return (unsigned char)character;
}

// Returns 0 only at the end or after an error.
static size_t read_some(struct stream* stream, char* bytes, size_t count) {
  if (unread_bytes(stream) == 0 && count >= (size_t)stream->size) return read_through(stream, bytes, count);
  if (unread_bytes(stream) == 0 && !refill(stream)) return 0;
  if (count > (size_t)unread_bytes(stream)) count = unread_bytes(stream);
  memcpy(bytes, stream->buffer + stream->input_at, count);
  stream->input_at += (int)count;
  return count;
}

REPLACEABLE size_t fread(void* data, size_t each, size_t count, FILE* file) {
  struct stream* stream = stream_of(file);
  const size_t wanted = each * count;
  char* bytes = data;
  size_t done = 0;
  if (stream != NULL) {
    for (size_t got = 1; done < wanted && got != 0; done += got) got = read_some(stream, bytes + done, wanted - done);
  } else {
    for (int next = 0; done < wanted && (next = fgetc(file)) != EOF;) bytes[done++] = (char)next;
  }
  return done == wanted && each != 0 ? count : done / (each ?: 1);
}

static size_t write_bytes(struct stream* stream, const char* bytes, size_t count) {
  if (stream->output_bytes == 0 && !begin_output(stream)) return 0;
  if (count >= (size_t)(stream->size - stream->output_bytes) || stream->buffering == _IONBF) {
    if (flush_output(stream) != 0) return 0;
    if (count >= (size_t)stream->size || stream->buffering == _IONBF) return write_through(stream, bytes, count);
  }
  memcpy(stream->buffer + stream->output_bytes, bytes, count);
  stream->output_bytes += (int)count;
  const bool is_due = stream->buffering == _IOLBF && memchr(bytes, '\n', count) != NULL;
  return is_due && flush_output(stream) != 0 ? 0 : count;
}

REPLACEABLE size_t fwrite(const void* data, size_t each, size_t count, FILE* file) {
  const size_t wanted = each * count;
  const char* bytes = data;
  size_t done = 0;
  if (wanted == 0) return 0;
  if (stream_of(file) != NULL) {
    done = write_bytes(stream_of(file), bytes, wanted);
  } else {
    while (done < wanted && fputc(bytes[done], file) != EOF) done++;
  }
  return done == wanted ? count : done / each;
}
