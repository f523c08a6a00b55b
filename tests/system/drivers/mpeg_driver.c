// usage: mpeg_driver filter|grey LARGEST_PIECE FILE...
// Writes FILE.out for each file, and prints a line: "ok", or the error. "filter" stops before the colour remover.
#include "colour_remover.h"
#include "frame_filter.h"
#include "pieces.h"

static void write_out(void* file, const uint8_t* bytes, size_t count) { fwrite(bytes, 1, count, file); }

// An error comes again from colour_remover_finish.
static void remove_colour(void* remover, const uint8_t* bytes, size_t count) {
  colour_remover_feed(remover, bytes, count);
}

static bool feed_filter(void* filter, const void* bytes, size_t count) {
  frame_filter_feed(filter, bytes, count);
  return true;
}

int main(int argc, char** argv) {
  for (int i = 3; i < argc; i++) {
    char path[4096];
    snprintf(path, sizeof path, "%s.out", argv[i]);
    FILE* output = fopen(path, "wb");
    struct colour_remover* remover = colour_remover_create(write_out, output);
    if (!output || !remover) abort();

    const bool grey = strcmp(argv[1], "grey") == 0;
    struct frame_filter filter;
    frame_filter_init(&filter, grey ? remove_colour : write_out, grey ? (void*)remover : output);
    feed_in_pieces(argv[i], strtoul(argv[2], NULL, 10), feed_filter, &filter);
    frame_filter_finish(&filter);
    const char* error = grey ? colour_remover_finish(remover) : NULL;
    puts(error ? error : "ok");
    colour_remover_destroy(remover);
    fclose(output);
  }
  return 0;
}
