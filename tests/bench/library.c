// Formats, parses, allocates, sorts and searches with the C library: much code, and little of it hot.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef SCALE
#define SCALE 10
#endif
#ifndef SHRINK
#define SHRINK 0
#endif

enum { LINES = 2000 >> SHRINK };

static char* lines[LINES];

static int by_text(const void* a, const void* b) { return strcmp(*(char* const*)a, *(char* const*)b); }

static char* make_line(uint32_t value) {
  char text[64];
  snprintf(text, sizeof text, "%05lx item-%lu %.3f", (unsigned long)value >> 12, (unsigned long)value % 1000,
           (double)value / 4096);
  char* line = strdup(text);
  if (line == NULL) abort();
  return line;
}

static uint32_t parse_line(const char* line) {
  char* rest = NULL;
  const uint32_t key = strtoul(line, &rest, 16);
  const uint32_t item = strtoul(strstr(rest, "item-") + 5, &rest, 10);
  return key + item + (uint32_t)strtod(rest, NULL) + strlen(line);
}

int main(void) {
  uint32_t state = 1;
  uint32_t sum = 0;
  for (int round = 0; round < SCALE; round++) {
    for (int i = 0; i < LINES; i++) lines[i] = make_line(state = state * 1664525 + 1013904223);
    qsort(lines, LINES, sizeof *lines, by_text);
    for (int i = 0; i < LINES; i++) {
      sum = sum * 31 + parse_line(lines[i]);
      free(lines[i]);
    }
  }
  printf("library %08lx\n", (unsigned long)sum);
  return 0;
}
