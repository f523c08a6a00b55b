// usage: grep_driver TEXT LARGEST_PIECE < patterns, each ended by a NUL
// For each pattern, prints "error MESSAGE\n", or "MATCHES BYTES\n" and then that many bytes of matching lines.
#include "pieces.h"
#include "search.h"

static void collect(void* stream, const char* bytes, size_t count) { fwrite(bytes, 1, count, stream); }

static bool feed(void* grep, const void* bytes, size_t count) { return grep_feed(grep, bytes, count); }

static void search(const char* pattern, size_t length, const char* path, size_t largest) {
  char* output = NULL;
  size_t size = 0;
  FILE* stream = open_memstream(&output, &size);
  const char* error = grep_check(pattern, length);
  if (error) {
    printf("error %s\n", error);
    if (grep_create(pattern, length, collect, stream, &error)) abort();
  } else {
    struct grep* grep = grep_create(pattern, length, collect, stream, &error);
    if (!grep || !feed_in_pieces(path, largest, feed, grep) || !grep_finish(grep)) abort();
    fflush(stream);
    printf("%llu %zu\n", (unsigned long long)grep_matches(grep), size);
    fwrite(output, 1, size, stdout);
    grep_destroy(grep);
  }
  fclose(stream);
  free(output);
}

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  char* line = NULL;
  size_t capacity = 0;
  for (ssize_t length; (length = getdelim(&line, &capacity, '\0', stdin) - 1) >= 0;) {
    char* pattern = malloc(length);  // with no terminator to lean on
    memcpy(pattern, line, length);
    search(pattern, length, argv[1], strtoul(argv[2], NULL, 10));
    free(pattern);
  }
  free(line);
  return 0;
}
