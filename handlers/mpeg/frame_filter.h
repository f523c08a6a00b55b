// Drops all but the I frames from a video stream, looking only at headers.
//
// It keeps the second field of an I frame even if that is a P picture, and the quantiser matrices that a dropped
// picture loads for later ones. It judges nothing: what it does not know passes, for the colour remover to refuse.
#pragma once

#include <stdbool.h>

#include "stream.h"

struct frame_filter {
  mpeg_emit* emit;
  void* context;
  struct prefix_scanner scanner;
  uint8_t head[4];  // a unit's code and next bytes, held until they show whether to keep it
  uint8_t head_length;
  bool in_head;
  bool dropping_unit, dropping_picture;
  bool in_second_field, second_field_is_next;
};

void frame_filter_init(struct frame_filter* filter, mpeg_emit* emit, void* context);

// Emits ranges of the piece, each as long as it can be, after at most three bytes held over from earlier pieces.
void frame_filter_feed(struct frame_filter* filter, const uint8_t* bytes, size_t count);

// Closes the output with a sequence end code if the input ended in a dropped picture.
void frame_filter_finish(struct frame_filter* filter);
