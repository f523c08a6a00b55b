// Reading lines. picolibc 1.8 has no getline(), and its fgets() and gets() drop a last line that has no newline.
#include <stdio.h>
#include <stdlib.h>
#include <sys/types.h>

#include "glue.h"

static ssize_t read_until(char** line, size_t* room, int delimiter, FILE* stream) {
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

REPLACEABLE ssize_t getdelim(char** line, size_t* room, int delimiter, FILE* stream) {
  return read_until(line, room, delimiter, stream);
}

REPLACEABLE ssize_t getline(char** line, size_t* room, FILE* stream) { return read_until(line, room, '\n', stream); }

REPLACEABLE char* fgets(char* line, int room, FILE* stream) {
  int length = 0, next = 0;
  while (length + 1 < room && next != '\n' && (next = getc(stream)) != EOF) line[length++] = (char)next;
  if (room <= 0 || (next == EOF && (length == 0 || !feof(stream)))) return NULL;
  line[length] = '\0';
  return line;
}

REPLACEABLE char* gets(char* line) {
  int length = 0, next = 0;
  while ((next = getc(stdin)) != EOF && next != '\n') line[length++] = (char)next;
  if (next == EOF && (length == 0 || !feof(stdin))) return NULL;
  line[length] = '\0';
  return line;
}
