#include "slice.h"

enum { kLumaBlocks = 4, kQuantiserBits = 5, kEndOfSliceZeros = 23 };
enum field_motion { motion_field = 1, motion_16x8 = 2, motion_dual_prime = 3 };

struct slice {
  const struct vlc_tables* tables;
  struct picture* picture;
  struct bit_reader in;
  struct bit_writer* out;
  size_t copied;                            // the input before this bit has been dealt with
  unsigned quantiser, quantiser_in_output;  // they differ once a macroblock that set it has lost all its blocks
};

struct span {
  size_t begin, end;
};

// Where a macroblock's parts lie in the input.
struct macroblock {
  unsigned flags;
  unsigned luma_pattern;
  size_t begin;  // of its type
  struct span modes, vectors, luma;
};

static unsigned read_symbol(struct bit_reader* in, const struct vlc_table* table) {
  const struct vlc_entry entry = vlc_look_up(table, peek_bits(in, 32));
  if (entry.symbol != symbol_invalid) in->position += entry.length;
  return entry.symbol;
}

// Returns the length of the escaped run and level at the top of `window`, or 0 if the level is forbidden.
static unsigned escape_length(uint32_t window, bool is_mpeg2) {
  if (is_mpeg2) return window >> 8 & 0x7ff ? 24 : 0;
  if (window >> 12 & 0x7f) return 20;
  return window >> 4 & 0xffff ? 28 : 0;  // after a byte of 0 or 128, the level is in a second byte
}

// Reads to the end of a block in which `filled` places are taken.
static bool read_coefficients(struct slice* slice, const struct vlc_table* table, unsigned filled) {
  const uint32_t* words = slice->in.words;
  for (size_t position = slice->in.position;; filled++) {
    const uint32_t window = bits_at(words, position);
    const struct vlc_entry entry = vlc_look_up(table, window);
    if (filled + entry.symbol < 64) {
      filled += entry.symbol;
      position += entry.length;
    } else if (entry.symbol == symbol_escape) {
      const unsigned length = escape_length(window, slice->picture->is_mpeg2);
      filled += window >> 20 & 63;
      if (length == 0 || filled >= 64) return false;
      position += length;
    } else {
      slice->in.position = position + entry.length;
      return entry.symbol == symbol_end_of_block;
    }
  }
}

static bool read_blocks(struct slice* slice, unsigned flags, unsigned count, const struct vlc_table* dc_sizes) {
  const struct vlc_table* table = &slice->tables->coefficient[flags & is_intra ? slice->picture->intra_vlc_format : 0];
  for (; count > 0; count--) {
    unsigned filled = 1;
    if (flags & is_intra) {
      const unsigned size = read_symbol(&slice->in, dc_sizes);  // every string of bits begins with some size
      slice->in.position += size;
    } else {
      filled = peek_bits(&slice->in, 1);  // the short form of a first coefficient of 1 or -1
      slice->in.position += filled ? 2 : 0;
    }
    if (!read_coefficients(slice, table, filled)) return false;
  }
  return true;
}

static bool read_vectors(struct slice* slice, enum field_motion motion) {
  struct bit_reader* in = &slice->in;
  for (int vector = 0; vector < (motion == motion_16x8 ? 2 : 1); vector++) {
    if (slice->picture->is_field && motion != motion_dual_prime) in->position++;  // which field it refers to
    for (int axis = 0; axis < 2; axis++) {
      const unsigned magnitude = read_symbol(in, &slice->tables->motion);
      if (magnitude == symbol_invalid) return false;
      if (magnitude != 0) in->position += slice->picture->f_codes[axis];  // the sign and the residual
      if (motion == motion_dual_prime && read_bits(in, 1)) in->position++;
    }
  }
  return true;
}

static unsigned count_ones(unsigned bits) {
  unsigned count = 0;
  for (; bits; bits &= bits - 1) count++;
  return count;
}

static const char* read_modes_and_vectors(struct slice* slice, struct macroblock* macroblock) {
  const struct picture* picture = slice->picture;
  struct bit_reader* in = &slice->in;
  macroblock->begin = in->position;
  const unsigned flags = macroblock->flags = read_symbol(in, &slice->tables->macroblock_type[picture->is_predicted]);
  if (flags == symbol_invalid) return "a macroblock has an invalid type";

  macroblock->modes.begin = in->position;
  const unsigned motion = flags & has_motion ? read_bits(in, 2) : motion_field;
  in->position += picture->has_dct_type;
  macroblock->modes.end = in->position;
  if (flags & has_quantiser) slice->quantiser = read_bits(in, kQuantiserBits);
  if (slice->quantiser == 0) return "a quantiser scale is zero";

  macroblock->vectors.begin = in->position;
  const bool conceals = flags & is_intra && picture->has_concealment_vectors;
  if (conceals || flags & has_motion) {
    if (motion == 0 || !read_vectors(slice, motion) || (conceals && !read_bits(in, 1))) {
      return "a macroblock has an invalid motion vector";
    }
  }
  macroblock->vectors.end = in->position;
  return NULL;
}

static const char* read_macroblock(struct slice* slice, struct macroblock* macroblock) {
  const char* error = read_modes_and_vectors(slice, macroblock);
  if (error) return error;
  struct bit_reader* in = &slice->in;
  unsigned luma_blocks = kLumaBlocks, chroma_blocks = slice->picture->chroma_blocks;
  if (macroblock->flags & has_pattern) {
    const unsigned pattern = read_symbol(in, &slice->tables->pattern);
    if (pattern == symbol_invalid) return "a macroblock has an invalid block pattern";
    macroblock->luma_pattern = pattern >> 2;
    luma_blocks = count_ones(macroblock->luma_pattern);
    chroma_blocks = count_ones(pattern & 3) + (chroma_blocks > 2 ? count_ones(read_bits(in, chroma_blocks - 2)) : 0);
  } else if (!(macroblock->flags & is_intra)) {
    luma_blocks = chroma_blocks = 0;
  }

  macroblock->luma.begin = in->position;
  bool valid = read_blocks(slice, macroblock->flags, luma_blocks, &slice->tables->luma_dc);
  macroblock->luma.end = in->position;
  valid = valid && read_blocks(slice, macroblock->flags, chroma_blocks, &slice->tables->chroma_dc);
  return valid && in->position <= in->length ? NULL : "a block's coefficients are damaged or cut short";
}

static void copy_span(struct slice* slice, struct span span) {
  copy_bits(slice->out, &slice->in, span.begin, span.end);
}

// A macroblock of a P field loses its chroma blocks, which may change its type.
static void write_predicted(struct slice* slice, const struct macroblock* macroblock) {
  unsigned flags = macroblock->flags & ~has_quantiser;
  if (flags & has_motion && macroblock->luma_pattern == 0) flags = has_motion;
  if (flags != has_motion && slice->quantiser != slice->quantiser_in_output) {
    flags |= has_quantiser;
    slice->quantiser_in_output = slice->quantiser;
  }
  copy_span(slice, (struct span){slice->copied, macroblock->begin});
  write_code(slice->out, slice->tables->type_codes[1][flags]);
  copy_span(slice, macroblock->modes);
  if (flags & has_quantiser) write_bits(slice->out, slice->quantiser, kQuantiserBits);
  copy_span(slice, macroblock->vectors);
  if (flags & has_pattern) {
    // No type has neither motion nor blocks, so the least block stands in. The standard forbids a macroblock without
    // motion here anyway, since it refers to the frame before, which is gone.
    const unsigned pattern = macroblock->luma_pattern ? macroblock->luma_pattern : 1;
    write_code(slice->out, vlc_code_of(kPatternCodes[pattern << 2]));
    write_bits(slice->out, 0, slice->picture->chroma_blocks - 2);
    if (macroblock->luma_pattern == 0) write_code(slice->out, vlc_code_of("1010"));
  }
  copy_span(slice, macroblock->luma);
}

static void write_macroblock(struct slice* slice, const struct macroblock* macroblock) {
  const struct picture* picture = slice->picture;
  if (picture->is_predicted) {
    write_predicted(slice, macroblock);
  } else {
    copy_span(slice, (struct span){slice->copied, macroblock->luma.end});
  }
  slice->copied = slice->in.position;
  if (!(macroblock->flags & is_intra)) return;

  // DC prediction starts from mid-grey, so a grey block is a difference of size 0, coded 00, and nothing else.
  const struct vlc_code end = slice->tables->end_of_block[picture->intra_vlc_format];
  for (unsigned i = 0; i < picture->chroma_blocks; i++) write_bits(slice->out, end.bits, 2 + end.length);
}

// Returns 0 for an invalid code.
static uint32_t read_address_increment(struct slice* slice) {
  for (uint32_t escaped = 0; escaped < slice->picture->macroblocks;) {
    const unsigned symbol = read_symbol(&slice->in, &slice->tables->address);
    if (symbol == symbol_invalid) break;
    if (symbol < kAddressEscape) return escaped + symbol + 1;
    if (symbol == kAddressEscape) escaped += 33;
  }
  return 0;
}

static bool only_zeros_remain(struct bit_reader in) {
  while (in.position < in.length) {
    if (read_bits(&in, 32)) return false;
  }
  return true;
}

const char* rewrite_slice(const struct vlc_tables* tables, struct picture* picture, struct bit_reader in,
                          struct bit_writer* out) {
  struct slice slice = {.tables = tables, .picture = picture, .in = in, .out = out};
  uint32_t row = read_bits(&slice.in, 8) - 1;
  if (picture->is_tall) row += read_bits(&slice.in, 3) << 7;
  slice.quantiser = slice.quantiser_in_output = read_bits(&slice.in, kQuantiserBits);
  while (read_bits(&slice.in, 1)) slice.in.position += 8;  // extra information

  uint32_t next = row * picture->columns;
  bool may_skip = false;
  do {
    const uint32_t increment = read_address_increment(&slice);
    if (increment == 0) return "a macroblock has an invalid address";
    next += increment;
    if (next > picture->macroblocks) return "a macroblock lies outside the picture";
    if (!may_skip && next != picture->next_macroblock + 1) return "macroblocks are missing or out of order";
    picture->next_macroblock = next;
    may_skip = picture->is_predicted;

    struct macroblock macroblock;
    macroblock.luma_pattern = 0;
    const char* error = read_macroblock(&slice, &macroblock);
    if (error) return error;
    write_macroblock(&slice, &macroblock);
  } while (peek_bits(&slice.in, kEndOfSliceZeros) != 0);
  pad_to_byte(out);
  return only_zeros_remain(slice.in) ? NULL : "a slice has data after its end";
}
