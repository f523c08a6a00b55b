// The per-flow counter in the network: it counts each frame and passes it on.
#include <weir/handler.h>

#include "flows.h"

static struct flow_table table;
static struct weir_counter counted;

WEIR_PACKET_HANDLER(count_flows, const uint8_t* frame, uint32_t length) {
  flows_count(&table, frame, length);
  weir_forward(frame, length);
  weir_counter_add(&counted, 1);
}

// Replies with the number of frames so far, in 8 bytes.
WEIR_HANDLER(flows_counted, void) {
  const uint64_t frames = weir_counter_read(&counted);
  weir_reply(&frames, sizeof frames);
}

// Replies with a struct flow for each flow, and then the table's `other` and `untracked`.
WEIR_HANDLER(flows_report, void) {
  for (const struct flow* flow = table.slots; flow != table.slots + FLOW_SLOTS; flow++) {
    if (atomic_load_explicit(&flow->state, memory_order_relaxed) >= FLOW_READY) weir_reply_part(flow, sizeof *flow);
  }
  weir_reply_part(&table.other, sizeof table.other);
  weir_reply(&table.untracked, sizeof table.untracked);
}
