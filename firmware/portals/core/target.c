// Matching what arrives, and answering it.
#include "core.h"

static bool admits(uint16_t wanted, uint16_t given) { return wanted == given || wanted == PORTALS_ANY; }

static bool has_access(const struct portals_interface* ni, const struct portals_header* header) {
  if (header->portal >= PORTALS_PORTALS || header->access >= PORTALS_AC_ENTRIES) return false;
  const struct access_entry* entry = &ni->access[header->access];
  return ((identity_bits(&header->source) ^ entry->who) & entry->tested) == 0 && admits(entry->portal, header->portal);
}

// Takes the message's room in the MD, if the MD wants it.
static bool accept(const struct portals_interface* ni, struct descriptor* md, unsigned needed,
                   struct portals_transfer* transfer) {
  if (!md_is_active(md) || (md->options & needed) != needed) return false;
  const bool is_remote = md->options & PTL_MD_MANAGE_REMOTE;
  const uint32_t bytes = md_bytes(ni, md);
  const uint32_t offset = is_remote ? transfer->header.offset : md->offset;
  const uint32_t room = offset < bytes ? bytes - offset : 0;
  uint32_t length = transfer->header.requested;
  if (length > room || offset > bytes) {
    if (!(md->options & PTL_MD_TRUNCATE)) return false;
    length = room;
  }
  if (!is_remote) {
    md->offset += length;
    if ((md->options & PTL_MD_MAX_SIZE) && room - length < md->is.max_size) md->spent = true;
  }
  transfer->offset = offset;
  transfer->length = length;
  return true;
}

static bool match_request(struct portals_interface* ni, struct portals_transfer* transfer, enum role role) {
  const struct portals_header* header = &transfer->header;
  if (!has_access(ni, header)) return false;
  const unsigned needed = (role != SERVES_GET ? PTL_MD_OP_PUT : 0) | (role != TAKES_PUT ? PTL_MD_OP_GET : 0);
  const uint64_t bits = header->match_bits;
  for (uint16_t index = ni->lists[header->portal].head; index != NO_INDEX;) {
    const struct entry* entry = entry_at(ni, index);
    index = entry->next;
    if ((entry->match_bits ^ bits) & entry->tested_bits) continue;
    if (!admits(entry->nid, header->source.nid) || !admits(entry->pid, header->source.pid)) continue;
    if (entry->md == NO_INDEX || !accept(ni, md_at(ni, entry->md), needed, transfer)) continue;
    transfer->role = role;
    transfer->md = entry->md;
    operation_begin(ni, transfer);
    return true;
  }
  return false;
}

static bool match_any(struct portals_interface* ni, struct portals_transfer* transfer) {
  struct portals_header* header = &transfer->header;
  switch (header->operation) {
    case PORTALS_OP_PUT:
    case PORTALS_OP_PUT_WITH_ACK:
      return match_request(ni, transfer, TAKES_PUT);
    case PORTALS_OP_GET:
      if (!match_request(ni, transfer, SERVES_GET)) return false;
      header->moved = transfer->length;  // for the reply: the request has nothing to deposit
      transfer->length = 0;
      transfer->scattered = false;
      return true;
    case PORTALS_OP_GETPUT:
      if (header->requested > PORTALS_SWAP_BYTES || !match_request(ni, transfer, SWAPS)) return false;
      transfer->address = portals_swap_buffer(transfer);
      transfer->scattered = false;
      return true;
    case PORTALS_OP_ACK:
    case PORTALS_OP_REPLY:
      return match_answer(ni, transfer);
    case PORTALS_OP_DECLINE:
      awaited_end(ni, header->awaited);
      return true;
    default:
      return false;
  }
}

void portals_match(struct portals_interface* ni, struct portals_transfer* transfer) {
  transfer->role = NO_ROLE;
  transfer->length = 0;
  transfer->scattered = false;
  if (ni != NULL && ni->initialized && !match_any(ni, transfer)) ++ni->drops;
}

// The core does one thing at a time, so no other getput comes between the reads and the writes.
__attribute__((noinline)) static void swap(const struct portals_interface* ni,
                                           const struct portals_transfer* transfer) {
  if (transfer->length == 0) return;
  uint8_t fresh[PORTALS_SWAP_BYTES];
  uint8_t old[PORTALS_SWAP_BYTES];
  struct portals_piece pieces[PORTALS_IOVECS];
  const unsigned count = md_pieces(ni, md_at(ni, transfer->md), transfer->offset, transfer->length, pieces);
  portals_read_bytes(transfer->address, fresh, transfer->length);
  for (uint32_t i = 0, at = 0; i < count; at += pieces[i++].length) {
    portals_read_bytes(pieces[i].address, old + at, pieces[i].length);
    portals_write_bytes(pieces[i].address, fresh + at, pieces[i].length);
  }
  portals_write_bytes(transfer->address, old, transfer->length);
}

// Turns the request's header round. What the events of both ends need stays in it.
static bool answer(const struct portals_interface* ni, struct portals_transfer* transfer,
                   enum portals_operation operation, uint32_t moved, unsigned flags) {
  struct portals_header* header = &transfer->header;
  transfer->nid = header->source.nid;
  transfer->length = operation == PORTALS_OP_ACK ? 0 : moved;
  transfer->scattered &= transfer->length != 0;
  header->pid = (uint8_t)header->source.pid;
  header->source = ni->process.identity;
  header->operation = (uint8_t)operation;
  header->access = (uint8_t)flags;
  header->moved = moved;
  header->offset = transfer->offset;
  return true;
}

bool portals_decline(struct portals_transfer* transfer) {
  struct portals_header* header = &transfer->header;
  if (!portals_gets_answer(header->operation)) return false;
  transfer->role = NO_ROLE;
  transfer->nid = header->source.nid;
  transfer->length = 0;
  transfer->scattered = false;
  header->pid = (uint8_t)header->source.pid;
  header->operation = PORTALS_OP_DECLINE;
  return true;
}

bool portals_deposited(struct portals_interface* ni, struct portals_transfer* transfer, bool intact) {
  if (transfer->role == NO_ROLE) return portals_decline(transfer);
  const struct portals_header* header = &transfer->header;
  const struct descriptor* md = md_at(ni, transfer->md);
  const unsigned failure = intact ? 0 : ANSWER_FAILED;
  switch (transfer->role) {
    case TAKES_PUT: {
      const bool acks = header->operation == PORTALS_OP_PUT_WITH_ACK && !(md->options & PTL_MD_ACK_DISABLE);
      operation_end(ni, transfer, intact);
      return acks ? answer(ni, transfer, PORTALS_OP_ACK, transfer->length, failure) : portals_decline(transfer);
    }
    case SERVES_GET:
      transfer->scattered = md->iovecs != NO_INDEX;
      return answer(ni, transfer, PORTALS_OP_REPLY, header->moved, 0);
    case SWAPS:
      intact ? swap(ni, transfer) : operation_end(ni, transfer, false);
      return answer(ni, transfer, PORTALS_OP_REPLY, intact ? transfer->length : 0, ANSWER_OF_SWAP | failure);
    default:
      operation_end(ni, transfer, intact && !(header->access & ANSWER_FAILED));
      return false;
  }
}
