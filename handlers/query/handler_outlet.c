#include <weir/handler.h>

#include "outlet.h"

// Below this, copying a tuple costs less than a packet of its own.
enum { kWorthAPacket = 96 };

static volatile uint32_t* bytes_fed(void) { return &weir_team_words()[0]; }

static void send_pieces(struct outlet* outlet) {
  if (outlet->in_team && !outlet->has_turn) weir_turn_wait(outlet->unit);
  outlet->has_turn = true;
  for (const struct piece* piece = outlet->pieces; piece != outlet->pieces + outlet->piece_count; piece++) {
    if (outlet->args.feeds_nic) {
      const uint32_t position = *bytes_fed();
      weir_feed(outlet->args.nic, position, piece->start, piece->bytes);
      *bytes_fed() = position + piece->bytes;
    } else {
      weir_reply_part(piece->start, piece->bytes);
    }
  }
  outlet->piece_count = outlet->staged_bytes = 0;
}

static const char* stage(struct outlet* outlet, uint32_t stream, const char* tuple) {
  const struct weir_query_plan* plan = (const void*)outlet->args.plan;
  tuple_word* record = outlet->staging + outlet->staged_bytes / 4;
  outlet->staged_bytes += outlet->format.bytes;
  *record = stream;
  copy_words((char*)record + outlet->format.tag_bytes, tuple, plan->tuple_bytes[stream]);
  return (const char*)record;
}

void outlet_put(void* context, uint32_t stream, const char* tuple) {
  struct outlet* outlet = context;
  const uint32_t bytes = outlet->format.bytes;
  if (outlet->piece_count == kOutletPieces || outlet->staged_bytes + bytes > kOutletStagingBytes) send_pieces(outlet);
  const bool in_stream = (uintptr_t)tuple - WEIR_STREAM_BASE < WEIR_MAX_STREAM_BYTES;
  const bool goes_as_it_is = in_stream && outlet->format.tag_bytes == 0 && bytes >= kWorthAPacket;
  const char* record = goes_as_it_is ? tuple : stage(outlet, stream, tuple);
  struct piece* next = outlet->pieces + outlet->piece_count;
  if (outlet->piece_count != 0 && next[-1].start + next[-1].bytes == record) {
    next[-1].bytes += bytes;
  } else {
    *next = (struct piece){record, bytes};
    outlet->piece_count++;
  }
}

void outlet_end_unit(struct outlet* outlet) {
  send_pieces(outlet);
  if (outlet->in_team) weir_turn_pass(outlet->unit);
  outlet->has_turn = false;
}

void outlet_close(struct outlet* outlet) {
  send_pieces(outlet);
  if (outlet->args.feeds_nic) {
    weir_feed_end(outlet->args.nic, *bytes_fed());
  } else {
    weir_reply(NULL, 0);
  }
}
