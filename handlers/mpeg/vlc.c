#include "vlc.h"

#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

static void fill_entries(struct vlc_entry* entries, unsigned index_bits, struct vlc_code code, struct vlc_entry entry) {
  const unsigned free_bits = index_bits - code.length;
  for (unsigned i = 0; i < 1u << free_bits; i++) entries[(code.bits << free_bits) + i] = entry;
}

static struct vlc_code add_code(struct vlc_table* table, const char* digits, unsigned symbol, unsigned sign_bits) {
  const struct vlc_code code = vlc_code_of(digits);
  const struct vlc_entry entry = {symbol, code.length + sign_bits};
  if (code.length > kLongCodeZeros && code.bits >> (code.length - kLongCodeZeros) == 0) {
    fill_entries(table->long_codes, kLongCodeBits, code, entry);
  } else if (code.length > 0) {
    fill_entries(table->short_codes, kShortCodeBits, code, entry);
    // With more zeros after it, the DC size 00 looks like the start of a long code.
    if (code.bits == 0) fill_entries(table->long_codes, kLongCodeBits, (struct vlc_code){0, kLongCodeZeros}, entry);
  }
  return code;
}

static void add_list(struct vlc_table* table, const char* const* codes, size_t count) {
  for (size_t i = 0; i < count; i++) add_code(table, codes[i], i, 0);
}

void vlc_tables_init(struct vlc_tables* tables) {
  memset(tables, symbol_invalid, sizeof *tables);
  add_list(&tables->address, kAddressCodes, COUNT_OF(kAddressCodes));
  add_list(&tables->pattern, kPatternCodes, COUNT_OF(kPatternCodes));
  add_list(&tables->motion, kMotionCodes, COUNT_OF(kMotionCodes));
  add_list(&tables->luma_dc, kLumaDcCodes, COUNT_OF(kLumaDcCodes));
  add_list(&tables->chroma_dc, kChromaDcCodes, COUNT_OF(kChromaDcCodes));
  for (int predicted = 0; predicted < 2; predicted++) {
    for (size_t i = 0; i < COUNT_OF(kMacroblockTypes); i++) {
      const struct macroblock_type* type = &kMacroblockTypes[i];
      tables->type_codes[predicted][type->flags] =
          add_code(&tables->macroblock_type[predicted], type->codes[predicted], type->flags, 0);
    }
  }
  for (int format = 0; format < 2; format++) {
    struct vlc_table* table = &tables->coefficient[format];
    for (size_t i = 0; i < COUNT_OF(kRunLevels); i++)
      add_code(table, kRunLevels[i].codes[format], kRunLevels[i].run, 1);
    add_code(table, kCoefficientEscapeCode, symbol_escape, 0);
    tables->end_of_block[format] = add_code(table, kEndOfBlockCodes[format], symbol_end_of_block, 0);
  }
}
