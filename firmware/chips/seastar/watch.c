// Notices the loss of a node that has acknowledged a message and still owes its response, or its step of a collective;
// and of one that is sent messages which it need not acknowledge.
//
// Once in each time-out, a round asks the watched nodes whether they are there. One that owes nothing is watched no
// longer, so a system that is stuck still comes to rest.
#include "firmware.h"

static bool is_watching;

void watch_node(uint16_t node) {
  set_bit(watched_nodes, node);
  is_watching = true;
  timer_watch();
}

// A node that is not silent has booted again, or has yet to.
static void lose_node(uint16_t node, bool is_silent) {
  clear_bit(watched_nodes, node);
  clients_lose_node(node, is_silent);
  kernel_lose_node(node);
}

void watch_note_boot(uint16_t node) {
  clear_bit(asked_nodes, node);  // it may have been down for the question, and is not silent now
  if (has_bit(watched_nodes, node)) lose_node(node, false);
}

static enum notice own_state(uint16_t asker) {
  if (kernel_memory == 0) return UNBOOTED;
  if (!has_bit(known_sources, asker)) return STRANGER;
  return responses_owed != 0 ? BUSY : OWES_NOTHING;
}

OUT_OF_LINE void watch_take_notice(uint16_t source, enum notice notice) {
  if (notice == ARE_YOU_THERE) {
    send_control(source, make_label(NOTICE, 0, own_state(source)));
    return;
  }
  clear_bit(asked_nodes, source);
  if (notice == OWES_NOTHING) clear_bit(watched_nodes, source);
  if (notice == UNBOOTED) set_bit(doubted_nodes, source);
  notice >= STRANGER ? lose_node(source, false) : clear_bit(doubted_nodes, source);
}

static void visit_node(uint16_t node) {
  if (!has_bit(asked_nodes, node)) {
    set_bit(asked_nodes, node);
    send_control(node, make_label(NOTICE, 0, ARE_YOU_THERE));
  } else if (kernel_has_room(1)) {
    figures.time_outs++;
    clear_bit(asked_nodes, node);
    set_bit(doubted_nodes, node);
    lose_node(node, true);
  }
}

bool watch_tick(bool starts_round) {
  if (starts_round && is_watching) {
    is_watching = false;
    for (uint32_t word = 0; word * 32 < boot.nodes; word++) {
      for (uint32_t bits = watched_nodes[word]; bits != 0; bits &= bits - 1) {
        is_watching = true;
        visit_node((uint16_t)(word * 32 + __builtin_ctz(bits)));
      }
    }
  }
  return is_watching;
}
