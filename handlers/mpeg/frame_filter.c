// A cut runs from one unit's code to another's, and so leaves one whole prefix behind. A prefix that straddles two
// pieces therefore never has to be held back.
#include "frame_filter.h"

void frame_filter_init(struct frame_filter* filter, mpeg_emit* emit, void* context) {
  *filter = (struct frame_filter){.emit = emit, .context = context};
}

static bool head_is_complete(const struct frame_filter* filter) {
  const uint8_t* head = filter->head;
  if (head[0] == code_picture) return filter->head_length == 3;
  if (head[0] != code_extension) return true;
  return filter->head_length >= 2 && (head[1] >> 4 != extension_coding || filter->head_length == 4);
}

static bool keeps_unit(struct frame_filter* filter) {
  const uint8_t* head = filter->head;
  if (head[0] == code_picture) {
    const unsigned type = head[2] >> 3 & 7;
    filter->in_second_field = filter->second_field_is_next;
    filter->second_field_is_next = false;
    // Types 2 to 4 are P, B and D; the rest are damage.
    if (!filter->in_second_field) filter->dropping_picture = type >= picture_p && type <= 4;
  } else if (head[0] == code_extension) {
    if (head[1] >> 4 == extension_matrices) return true;
    if (head[1] >> 4 == extension_coding) {
      filter->second_field_is_next = (head[3] & 3) != kFramePicture && !filter->in_second_field;
    }
  } else if (head[0] > code_last_slice && head[0] != code_user_data) {
    filter->dropping_picture = filter->second_field_is_next = false;
  }
  return !filter->dropping_picture;
}

static void emit_range(const struct frame_filter* filter, const uint8_t* begin, const uint8_t* end) {
  if (begin != end) filter->emit(filter->context, begin, end - begin);
}

void frame_filter_feed(struct frame_filter* filter, const uint8_t* bytes, size_t count) {
  const uint8_t *at = bytes, *end = bytes + count;
  const uint8_t* kept = bytes;  // start of the range that is yet to be emitted, unless dropping
  while (at != end) {
    if (!filter->in_head) {
      at = scan_for_prefix(&filter->scanner, at, end);
      if (!at) break;
      filter->in_head = true;
      filter->head_length = 0;
    }
    const uint8_t* unit = at;
    const size_t held = filter->head_length;
    while (filter->in_head && at != end) {
      filter->head[filter->head_length++] = *at++;
      filter->in_head = !head_is_complete(filter);
    }
    if (filter->in_head) {
      end = unit;
      break;
    }

    const bool keeps = keeps_unit(filter);
    if (keeps) emit_range(filter, filter->head, filter->head + held);
    if (keeps && filter->dropping_unit) kept = unit;
    if (!keeps && !filter->dropping_unit) emit_range(filter, kept, unit);
    filter->dropping_unit = !keeps;
  }
  if (!filter->dropping_unit) emit_range(filter, kept, end);
}

void frame_filter_finish(struct frame_filter* filter) {
  const uint8_t end_code = code_sequence_end;
  if (filter->dropping_unit || filter->in_head) emit_range(filter, &end_code, &end_code + 1);
}
