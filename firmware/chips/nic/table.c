#include "table.h"

struct table table;

// A bucket for every few records that fit in the memory.
void table_init(void) {
  const uint32_t bits = 31 - __builtin_clz(records_left() / 4 | 2);
  table = (struct table){memory_take(sizeof(struct entry*) << bits), 32 - bits};
}
