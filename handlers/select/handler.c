// Select on the switch: only the records in range go on to the host.
#include "../common/record_filter.h"
#include "protocol.h"

static bool is_selected(const void* range, int32_t key) { return in_range(range, key); }

WEIR_HANDLER(select_records, const struct select_args* args) {
  const struct key_range range = args->range;
  struct record_reader reader = record_reader_start();
  filter_records(&reader, weir_stream_length(), args->request_bytes, is_selected, &range);
  weir_release_all();
}
