// Puts, gets and getputs where they start, and their acks and replies.
#include "core.h"

static bool holds(const struct portals_interface* ni, const struct descriptor* md, uint32_t offset, uint32_t length) {
  return offset <= md_bytes(ni, md) && length <= md_bytes(ni, md) - offset;
}

static int check(const struct portals_interface* ni, const struct portals_command* command, const struct descriptor* md,
                 uint32_t offset, uint32_t length) {
  if (!md_is_active(md)) return PTL_MD_INVALID;
  if (command->move.nid >= ni->process.nodes) return PTL_PROCESS_INVALID;
  if (!holds(ni, md, offset, length)) return PTL_MD_ILLEGAL;
  if (command->code == PORTALS_GET) return md_is_writable(ni, md, offset, length) ? PTL_OK : PTL_MD_ILLEGAL;
  if (command->code == PORTALS_PUT) return PTL_OK;
  const struct descriptor* get_md = md_find(ni, command->move.get_md);
  if (get_md == NULL || !md_is_active(get_md)) return PTL_MD_INVALID;
  const bool fits = length <= PORTALS_SWAP_BYTES && holds(ni, get_md, 0, length);
  return fits && md_is_writable(ni, get_md, 0, length) ? PTL_OK : PTL_MD_ILLEGAL;
}

// Out of line, so that portals_execute() stays small enough to be inlined.
__attribute__((noinline)) int initiate(struct portals_interface* ni, const struct portals_command* command,
                                       struct portals_transfer* transfer) {
  const struct descriptor* md = md_find(ni, command->handle);
  if (md == NULL) return PTL_MD_INVALID;
  const bool is_whole = command->flags & PORTALS_WHOLE_MD;
  const bool is_get = command->code == PORTALS_GET;
  const uint32_t offset = is_whole ? 0 : command->move.local_offset;
  const uint32_t length = is_whole ? md_bytes(ni, md) : command->move.length;

  struct portals_header* header = &transfer->header;
  header->source = ni->process.identity;
  header->operation = operation_of(command);
  header->pid = command->move.pid;
  header->portal = command->move.portal;
  header->access = command->move.access < UINT8_MAX ? (uint8_t)command->move.access : UINT8_MAX;
  header->requested = length;
  header->moved = 0;
  header->offset = command->move.remote_offset;
  header->md = command->code == PORTALS_GETPUT ? command->move.get_md : command->handle;
  header->match_bits = command->move.match_bits;
  header->data = is_get ? offset : command->move.data;  // a reply brings it back
  transfer->nid = command->move.nid;
  transfer->offset = offset;

  const int status = check(ni, command, md, offset, length);
  if (status != PTL_OK) {
    if (command->flags & PORTALS_NO_RESULT) operation_fail(ni, transfer, is_get ? TAKES_REPLY : SENDS, command->handle);
  } else if (is_get) {
    transfer->role = ASKS;
    transfer->length = 0;
    transfer->scattered = false;
  } else {
    transfer->role = SENDS;
    transfer->md = (uint16_t)portals_index(command->handle);
    transfer->length = length;
    operation_begin(ni, transfer);
  }
  if (status == PTL_OK && header->operation != PORTALS_OP_PUT) awaited_add(ni, transfer);
  return status;
}

// An answer that will never come counts against the threshold all the same, so that its MD can unlink.
static void give_up(struct portals_interface* ni, struct portals_transfer* transfer) {
  const struct portals_header* header = &transfer->header;
  const bool is_awaited = portals_gets_answer(header->operation) && awaited_end(ni, header->awaited);
  if (transfer->role != ASKS) {
    if (is_awaited && header->operation == PORTALS_OP_PUT_WITH_ACK) md_count(md_at(ni, transfer->md));
    operation_end(ni, transfer, false);
  }
  if (!is_awaited || header->operation == PORTALS_OP_PUT_WITH_ACK) return;
  const struct descriptor* md = md_find(ni, header->md);
  if (md != NULL && md_is_active(md)) operation_fail(ni, transfer, TAKES_REPLY, header->md);
}

void portals_sent(struct portals_interface* ni, struct portals_transfer* transfer, bool delivered) {
  if (transfer->role == NO_ROLE) return;
  if (!delivered) {
    give_up(ni, transfer);
    return;
  }
  if (portals_gets_answer(transfer->header.operation)) awaited_note_delivery(ni, transfer->header.awaited);
  if (transfer->role != ASKS) operation_end(ni, transfer, true);
}

// False if it is to be dropped.
bool match_answer(struct portals_interface* ni, struct portals_transfer* transfer) {
  const struct portals_header* header = &transfer->header;
  const struct descriptor* md = md_find(ni, header->md);
  if (!awaited_end(ni, header->awaited) || md == NULL || !md_is_active(md)) return false;
  if (header->operation == PORTALS_OP_ACK) {
    transfer->role = TAKES_ACK;
    transfer->offset = header->offset;
  } else {
    // The MD may have been updated since the get.
    const uint32_t offset = header->access & ANSWER_OF_SWAP ? 0 : (uint32_t)header->data;
    uint32_t length = header->moved;
    if (!holds(ni, md, offset, length)) {
      if (!(md->options & PTL_MD_TRUNCATE)) return false;
      length = offset < md_bytes(ni, md) ? md_bytes(ni, md) - offset : 0;
    }
    if (!md_is_writable(ni, md, offset, length)) return false;
    transfer->role = TAKES_REPLY;
    transfer->offset = offset;
    transfer->length = length;
  }
  transfer->md = (uint16_t)portals_index(header->md);
  operation_begin(ni, transfer);
  return true;
}
