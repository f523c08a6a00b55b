// Gathers the input into whole units for the rewriter.
#include "colour_remover.h"

#include <stdlib.h>
#include <string.h>

#include "rewriter.h"

enum { kLongestUnit = 1 << 26 };

struct colour_remover {
  struct prefix_scanner scanner;
  bool started;        // the first prefix has passed
  struct buffer unit;  // from the code onwards
  const char* error;
  struct rewriter rewriter;
};

struct colour_remover* colour_remover_create(mpeg_emit* emit, void* context) {
  struct colour_remover* remover = calloc(1, sizeof *remover);
  if (remover) rewriter_init(&remover->rewriter, emit, context);
  return remover;
}

static const char* gather(struct colour_remover* remover, const uint8_t* bytes, size_t count) {
  struct buffer* unit = &remover->unit;
  if (count > kLongestUnit - unit->size) return "there is no start code in 64 MiB";
  if (!buffer_reserve(unit, count + kSlicePadding)) return MPEG_OUT_OF_MEMORY;
  memcpy(unit->bytes + unit->size, bytes, count);
  unit->size += count;
  return NULL;
}

static const char* end_unit(struct colour_remover* remover, size_t length) {
  uint8_t* bytes = remover->unit.bytes;
  remover->unit.size = 0;
  if (length == 0) return "a start code is cut short";
  memset(bytes + length, 0, kSlicePadding);
  uint32_t* words = (void*)bytes;
  for (size_t i = 0; 4 * i < length; i++, bytes += 4) {
    words[i] = (uint32_t)bytes[0] << 24 | bytes[1] << 16 | bytes[2] << 8 | bytes[3];
  }
  return rewriter_take_unit(&remover->rewriter, (struct bit_reader){words, 0, 8 * length});
}

// Only zeros may come before the first prefix.
static const char* check_lead_in(const uint8_t* at, const uint8_t* end) {
  while (at != end && *at == 0) at++;
  return at == end ? NULL : MPEG_NOT_VIDEO;
}

const char* colour_remover_feed(struct colour_remover* remover, const uint8_t* bytes, size_t count) {
  for (const uint8_t* end = bytes + count; bytes != end && !remover->error;) {
    const uint8_t* next = scan_for_prefix(&remover->scanner, bytes, end);
    if (remover->started) {
      remover->error = gather(remover, bytes, (next ? next : end) - bytes);
      if (next && !remover->error) remover->error = end_unit(remover, remover->unit.size - kPrefixBytes);
    } else {
      remover->error = check_lead_in(bytes, next ? next - 1 : end);
      remover->started = next != NULL;
    }
    bytes = next ? next : end;
  }
  return remover->error;
}

const char* colour_remover_finish(struct colour_remover* remover) {
  if (!remover->error) remover->error = remover->started ? end_unit(remover, remover->unit.size) : MPEG_NOT_VIDEO;
  if (!remover->error) remover->error = rewriter_finish(&remover->rewriter);
  return remover->error;
}

uint32_t colour_remover_frames(const struct colour_remover* remover) { return remover->rewriter.frames; }

void colour_remover_destroy(struct colour_remover* remover) {
  if (!remover) return;
  free(remover->unit.bytes);
  free(remover->rewriter.output.bytes);
  free(remover);
}
