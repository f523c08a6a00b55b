#include "rewriter.h"

enum { kMatrixBits = 64 * 8, kTallestShortPicture = 2800, kUnknownVbvDelay = 0xffff };

// Room for a unit's prefix and for an extension with both matrices.
enum { kOutputSlack = 256 };

static const char kCutShort[] = "a header is cut short";
static const char kMisplaced[] = "a header is missing or out of place";

void rewriter_init(struct rewriter* rewriter, mpeg_emit* emit, void* context) {
  rewriter->emit = emit;
  rewriter->context = context;
  vlc_tables_init(&rewriter->tables);
}

static void write_prefix(struct rewriter* rewriter) { write_bits(&rewriter->out, 1, 8 * kPrefixBytes); }

static const char* copy_unit(struct rewriter* rewriter, const struct bit_reader* in) {
  if (in->position > in->length) return kCutShort;
  write_prefix(rewriter);
  copy_bits(&rewriter->out, in, 0, in->length);
  return NULL;
}

static void discard_output(struct rewriter* rewriter) { rewriter->out.at = rewriter->output.bytes; }

static void flush_output(struct rewriter* rewriter) {
  rewriter->emit(rewriter->context, rewriter->output.bytes, rewriter->out.at - rewriter->output.bytes);
  discard_output(rewriter);
}

static bool picture_is_open(const struct rewriter* rewriter) {
  return rewriter->place >= place_picture &&
         (rewriter->place != place_slices || rewriter->picture.next_macroblock != rewriter->picture.macroblocks);
}

static const char* check_frame_is_complete(const struct rewriter* rewriter) {
  if (picture_is_open(rewriter)) return "a picture is cut short";
  return rewriter->second_field_is_next ? "a frame lacks its second field" : NULL;
}

static const char* take_sequence_header(struct rewriter* rewriter, struct bit_reader* in) {
  rewriter->width = read_bits(in, 12);
  rewriter->height = read_bits(in, 12);
  in->position += 4 + 4 + 18;  // aspect ratio, frame rate, bit rate
  if (!read_bits(in, 1) || rewriter->width == 0 || rewriter->height == 0) return "a sequence header is damaged";
  in->position += 10 + 1;  // buffer size, constrained parameters
  for (int i = 0; i < 2; i++) {
    if (read_bits(in, 1)) in->position += kMatrixBits;
    rewriter->matrices[i].is_pending = false;
  }
  rewriter->place = place_sequence;
  rewriter->is_progressive = true;
  rewriter->picture = (struct picture){.chroma_blocks = 2};
  discard_output(rewriter);
  return copy_unit(rewriter, in);
}

static const char* take_sequence_extension(struct rewriter* rewriter, struct bit_reader* in) {
  if (rewriter->place != place_sequence) return kMisplaced;
  in->position += 8;  // profile and level
  rewriter->is_progressive = read_bits(in, 1);
  const unsigned chroma_format = read_bits(in, 2);
  rewriter->width |= read_bits(in, 2) << 12;
  rewriter->height |= read_bits(in, 2) << 12;
  in->position += 12;  // bit rate
  if (!read_bits(in, 1) || chroma_format == 0) return "a sequence extension is damaged";
  rewriter->picture.is_mpeg2 = true;
  rewriter->picture.is_tall = rewriter->height > kTallestShortPicture;
  rewriter->picture.chroma_blocks = 1 << chroma_format;
  return copy_unit(rewriter, in);
}

static const char* take_group_header(struct rewriter* rewriter, struct bit_reader* in) {
  rewriter->place = place_group;
  rewriter->frames_in_group = 0;
  in->position += 25 + 2;  // time code, flags
  return copy_unit(rewriter, in);
}

// Numbers the frames afresh, and withdraws the decoder's buffer delay, which no longer holds.
static const char* take_picture_header(struct rewriter* rewriter, struct bit_reader* in) {
  if (picture_is_open(rewriter)) return check_frame_is_complete(rewriter);
  in->position += 10;
  const unsigned type = read_bits(in, 3);
  in->position += 16;
  if (in->position > in->length) return kCutShort;
  if (type != picture_i && !(type == picture_p && rewriter->second_field_is_next)) {
    return "a picture has an invalid type, or is no part of an I frame";
  }
  rewriter->place = place_picture;
  rewriter->picture.is_predicted = type == picture_p;

  write_prefix(rewriter);
  write_bits(&rewriter->out, code_picture, 8);
  write_bits(&rewriter->out, rewriter->frames_in_group % 1024, 10);
  write_bits(&rewriter->out, type, 3);
  write_bits(&rewriter->out, kUnknownVbvDelay, 16);
  copy_bits(&rewriter->out, in, in->position, in->length);
  return NULL;
}

static const char* take_coding_extension(struct rewriter* rewriter, struct bit_reader* in) {
  if (rewriter->place != place_picture) return kMisplaced;
  rewriter->place = place_coding_extension;
  struct picture* picture = &rewriter->picture;
  for (int axis = 0; axis < 2; axis++) picture->f_codes[axis] = read_bits(in, 4);
  in->position += 8 + 2;  // backward f_codes; DC precision, which changes neither the syntax nor grey
  const unsigned structure = read_bits(in, 2);
  picture->is_field = structure != kFramePicture;
  in->position++;  // top field first
  picture->has_dct_type = !read_bits(in, 1) && !picture->is_field;
  picture->has_concealment_vectors = read_bits(in, 1);
  in->position++;  // quantiser scale type
  picture->intra_vlc_format = read_bits(in, 1);
  if (structure == 0 || (picture->is_field && rewriter->is_progressive)) return "a picture has an invalid structure";
  if (rewriter->second_field_is_next && !picture->is_field) return check_frame_is_complete(rewriter);
  return copy_unit(rewriter, in);
}

// The extension may come from a dropped picture, so its matrices wait for the next picture that is kept.
static const char* take_matrices(struct rewriter* rewriter, struct bit_reader* in) {
  for (int i = 0; i < 2; i++) {
    if (!read_bits(in, 1)) continue;
    if (in->position + kMatrixBits > in->length) return kCutShort;
    rewriter->matrices[i].is_pending = true;
    for (int word = 0; word < 16; word++) rewriter->matrices[i].words[word] = read_bits(in, 32);
  }
  return NULL;
}

static void write_pending_matrices(struct rewriter* rewriter) {
  if (!rewriter->matrices[0].is_pending && !rewriter->matrices[1].is_pending) return;
  write_prefix(rewriter);
  write_bits(&rewriter->out, code_extension << 4 | extension_matrices, 12);
  for (struct matrix* matrix = rewriter->matrices; matrix != rewriter->matrices + 2; matrix++) {
    write_bits(&rewriter->out, matrix->is_pending, 1);
    for (int word = 0; matrix->is_pending && word < 16; word++) write_bits(&rewriter->out, matrix->words[word], 32);
    matrix->is_pending = false;
  }
  write_bits(&rewriter->out, 0, 2);  // no chroma matrices
}

static const char* take_extension(struct rewriter* rewriter, struct bit_reader* in) {
  const unsigned id = read_bits(in, 4);
  if (id == extension_sequence) return take_sequence_extension(rewriter, in);
  if (!rewriter->picture.is_mpeg2) return id == extension_coding ? kMisplaced : NULL;
  if (id == extension_scalable) return "scalable MPEG-2 video is not supported";
  if (id == extension_coding) return take_coding_extension(rewriter, in);
  if (id == extension_matrices) return take_matrices(rewriter, in);
  return rewriter->place == place_slices ? kMisplaced : copy_unit(rewriter, in);
}

static void begin_slices(struct rewriter* rewriter) {
  struct picture* picture = &rewriter->picture;
  const uint32_t field_rows = (rewriter->height + 31) / 32;
  const uint32_t frame_rows = rewriter->is_progressive ? (rewriter->height + 15) / 16 : 2 * field_rows;
  picture->columns = (rewriter->width + 15) / 16;
  picture->macroblocks = picture->columns * (picture->is_field ? field_rows : frame_rows);
  picture->next_macroblock = 0;
  rewriter->place = place_slices;
  write_pending_matrices(rewriter);
}

static const char* take_slice(struct rewriter* rewriter, struct bit_reader unit) {
  if (rewriter->place == (rewriter->picture.is_mpeg2 ? place_coding_extension : place_picture)) begin_slices(rewriter);
  if (rewriter->place != place_slices) return kMisplaced;
  write_prefix(rewriter);
  const char* error = rewrite_slice(&rewriter->tables, &rewriter->picture, unit, &rewriter->out);
  if (error) return error;
  flush_output(rewriter);
  rewriter->needs_end_code = true;
  if (picture_is_open(rewriter)) return NULL;

  rewriter->second_field_is_next = rewriter->picture.is_field && !rewriter->second_field_is_next;
  if (!rewriter->second_field_is_next) {
    rewriter->frames++;
    rewriter->frames_in_group++;
  }
  return NULL;
}

static void end_sequence(struct rewriter* rewriter) {
  discard_output(rewriter);
  rewriter->place = place_outside;
  if (!rewriter->needs_end_code) return;
  rewriter->needs_end_code = false;
  write_prefix(rewriter);
  write_bits(&rewriter->out, code_sequence_end, 8);
  flush_output(rewriter);
}

static const char* dispatch_unit(struct rewriter* rewriter, struct bit_reader unit) {
  struct bit_reader in = unit;
  const unsigned code = read_bits(&in, 8);
  if (code >= code_first_system) return "not a video elementary stream: it has the start codes of a multiplex";
  if (rewriter->place == place_outside && code != code_sequence && code != code_sequence_end) {
    return rewriter->frames == 0 ? MPEG_NOT_VIDEO : kMisplaced;
  }
  if (code == code_picture) return take_picture_header(rewriter, &in);
  if (code <= code_last_slice) return take_slice(rewriter, unit);
  if (code == code_extension) return take_extension(rewriter, &in);
  if (code == code_user_data) return rewriter->place == place_slices ? NULL : copy_unit(rewriter, &in);

  const char* error = check_frame_is_complete(rewriter);
  if (error) return error;
  if (code == code_sequence) return take_sequence_header(rewriter, &in);
  if (code == code_group) return take_group_header(rewriter, &in);
  if (code != code_sequence_end) return "a start code is reserved, or marks an error";
  end_sequence(rewriter);
  return NULL;
}

const char* rewriter_take_unit(struct rewriter* rewriter, struct bit_reader unit) {
  struct buffer* output = &rewriter->output;
  if (!buffer_reserve(output, unit.length / 8 * kSliceGrowth + kOutputSlack)) return MPEG_OUT_OF_MEMORY;
  rewriter->out.at = output->bytes + output->size;
  const char* error = dispatch_unit(rewriter, unit);
  output->size = rewriter->out.at - output->bytes;
  return error;
}

const char* rewriter_finish(struct rewriter* rewriter) {
  const char* error = check_frame_is_complete(rewriter);
  if (error) return error;
  if (rewriter->frames == 0) return "the stream has no I frame";
  end_sequence(rewriter);
  return NULL;
}
