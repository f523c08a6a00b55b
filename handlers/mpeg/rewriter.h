// Follows a stream's headers unit by unit, and writes the grey stream.
#pragma once

#include <stdlib.h>

#include "slice.h"
#include "stream.h"

#define MPEG_OUT_OF_MEMORY "out of memory"
#define MPEG_NOT_VIDEO "not an MPEG-1 or MPEG-2 video elementary stream: it does not begin with a sequence header"

struct buffer {
  uint8_t* bytes;
  size_t size, capacity;
};

static inline bool buffer_reserve(struct buffer* buffer, size_t more) {
  if (buffer->size + more <= buffer->capacity) return true;
  const size_t capacity = buffer->size + more + buffer->capacity / 2;
  uint8_t* bytes = realloc(buffer->bytes, capacity);
  if (bytes) *buffer = (struct buffer){bytes, buffer->size, capacity};
  return bytes != NULL;
}

// The last header that was read.
enum place { place_outside, place_sequence, place_group, place_picture, place_coding_extension, place_slices };

struct matrix {
  bool is_pending;
  uint32_t words[16];
};

struct rewriter {
  mpeg_emit* emit;
  void* context;
  struct buffer output;  // headers wait here for a slice, and are dropped if their pictures were
  struct bit_writer out;

  enum place place;
  uint32_t width, height;
  bool is_progressive;
  bool needs_end_code;
  bool second_field_is_next;
  uint32_t frames, frames_in_group;
  struct matrix matrices[2];  // for intra and non-intra luma; grey chroma needs none
  struct picture picture;
  struct vlc_tables tables;
};

// The rewriter must be zeroed.
void rewriter_init(struct rewriter* rewriter, mpeg_emit* emit, void* context);

// Both return an error or NULL. A unit runs from its code to the next prefix, and is followed by kSlicePadding zeros.
const char* rewriter_take_unit(struct rewriter* rewriter, struct bit_reader unit);
const char* rewriter_finish(struct rewriter* rewriter);
