// The acks and replies that other nodes owe, so that they can fail if such a node is lost.
//
// A request carries the handle of its record, and every request gets an answer that brings it back. Without flow
// control an answer can be lost, so a request cannot wait for a record. It then goes with none.
#include "core.h"

bool portals_must_wait(const struct portals_interface* ni, const struct portals_command* command) {
  return __builtin_expect(pool_is_full(&ni->awaited), false) && operation_of(command) != PORTALS_OP_PUT;
}

void awaited_add(struct portals_interface* ni, struct portals_transfer* request) {
  request->header.awaited = 0;
  if (pool_is_full(&ni->awaited)) return;
  struct awaited* awaited = (struct awaited*)pool_handle(&ni->awaited, pool_take(&ni->awaited));
  const struct portals_header* header = &request->header;
  *awaited = (struct awaited){.handle = awaited->handle,
                              .md = header->md,
                              .match_bits = header->match_bits,
                              .data = header->data,
                              .requested = header->requested,
                              .nid = request->nid,
                              .portal = header->portal,
                              .is_ack = header->operation == PORTALS_OP_PUT_WITH_ACK};
  request->header.awaited = awaited->handle;
}

void awaited_note_delivery(struct portals_interface* ni, uint32_t handle) {
  struct awaited* awaited = pool_find(&ni->awaited, sizeof *awaited, handle);
  if (awaited != NULL) awaited->is_delivered = true;
}

bool awaited_end(struct portals_interface* ni, uint32_t handle) {
  if (pool_find(&ni->awaited, sizeof(struct awaited), handle) == NULL) return handle == 0;
  pool_give_back(&ni->awaited, (uint16_t)portals_index(handle));
  return true;
}

// A request that is still on its way may reach the node's next life, and otherwise fails by itself.
void portals_node_lost(struct portals_interface* ni, uint16_t nid) {
  for (uint16_t i = 0; i < ni->awaited.touched; ++i) {
    const struct awaited* awaited = (const struct awaited*)pool_handle(&ni->awaited, i);
    if (!pool_is_live(&ni->awaited, i) || awaited->nid != nid || !awaited->is_delivered) continue;
    struct portals_transfer transfer = {.header = {.source = {nid, PORTALS_ANY, PORTALS_ANY, PORTALS_ANY},
                                                   .portal = awaited->portal,
                                                   .requested = awaited->requested,
                                                   .match_bits = awaited->match_bits,
                                                   .data = awaited->data}};
    const struct descriptor* md = md_find(ni, awaited->md);
    if (md != NULL && md_is_active(md))
      operation_fail(ni, &transfer, awaited->is_ack ? TAKES_ACK : TAKES_REPLY, awaited->md);
    pool_give_back(&ni->awaited, i);
  }
}
