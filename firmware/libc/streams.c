// The standard streams, and a list of the open ones, which picolibc neither keeps nor flushes at exit.
#include <stdio-bufio.h>
#include <stdlib.h>
#include <unistd.h>

#include "glue.h"

#define STANDARD(descriptor, direction) \
  FDEV_SETUP_BUFIO(descriptor, buffers[descriptor], BUFSIZ, read, write, lseek, close, direction, __BLBF)

static char buffers[3][BUFSIZ];
static struct __file_bufio standard[] = {STANDARD(STDIN_FILENO, __SRD), STANDARD(STDOUT_FILENO, __SWR),
                                         STANDARD(STDERR_FILENO, __SWR)};

FILE* const stdin = (FILE*)&standard[STDIN_FILENO];
FILE* const stdout = (FILE*)&standard[STDOUT_FILENO];
FILE* const stderr = (FILE*)&standard[STDERR_FILENO];

static struct opened {
  struct opened* next;
  FILE* stream;
} * all;

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap has these names.
FILE* __real_fdopen(int descriptor, const char* mode);
int __real_fclose(FILE* stream);
int __real_fflush(FILE* stream);

FILE* __wrap_fdopen(int descriptor, const char* mode) {
  struct opened* opened = malloc(sizeof *opened);
  FILE* stream = opened != NULL ? __real_fdopen(descriptor, mode) : NULL;
  if (stream == NULL) {
    free(opened);
    return NULL;
  }
  *opened = (struct opened){all, stream};
  all = opened;
  return stream;
}

int __wrap_fclose(FILE* stream) {
  if (stream == stdin || stream == stdout || stream == stderr) return __real_fflush(stream);
  struct opened** link = &all;
  while (*link != NULL && (*link)->stream != stream) link = &(*link)->next;
  struct opened* opened = *link;
  if (opened != NULL) *link = opened->next;
  free(opened);
  return __real_fclose(stream);
}

int __wrap_fflush(FILE* stream) {
  if (stream != NULL) return __real_fflush(stream);
  int result = __real_fflush(stdout) | __real_fflush(stderr);
  for (const struct opened* opened = all; opened != NULL; opened = opened->next)
    result |= __real_fflush(opened->stream);
  return result;
}
// NOLINTEND(bugprone-reserved-identifier)

// It runs after the program's own destructors.
__attribute__((destructor(101))) void weir_flush_streams(void) { __wrap_fflush(NULL); }

REPLACEABLE ssize_t getdelim(char** line, size_t* room, int delimiter, FILE* stream) {
  size_t length = 0;
  for (int next = 0; (length == 0 || next != delimiter) && (next = getc(stream)) != EOF;) {
    if (*line == NULL || length + 2 > *room) {
      char* larger = realloc(*line, 2 * length + 128);
      if (larger == NULL) return -1;
      *line = larger;
      *room = 2 * length + 128;
    }
    (*line)[length++] = (char)next;
    (*line)[length] = '\0';
  }
  return length != 0 ? (ssize_t)length : -1;
}

REPLACEABLE ssize_t getline(char** line, size_t* room, FILE* stream) { return getdelim(line, room, '\n', stream); }

// picolibc's drops a last line that has no newline.
REPLACEABLE char* fgets(char* line, int room, FILE* stream) {
  int length = 0, next = 0;
  while (length + 1 < room && next != '\n' && (next = getc(stream)) != EOF) line[length++] = (char)next;
  if (room <= 0 || (next == EOF && (length == 0 || !feof(stream)))) return NULL;
  line[length] = '\0';
  return line;
}
