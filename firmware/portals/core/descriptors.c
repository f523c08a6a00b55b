// Memory descriptors. Their memory is checked against the process's map once, when it is described.
#include "core.h"

#define KNOWN_OPTIONS (2 * PTL_MD_EVENT_UNLINK_DISABLE - 1)

// The process's array is copied, so that it cannot change after the check.
static int read_iovecs(const struct portals_interface* ni, const struct portals_description* md, struct iovecs* list) {
  struct {
    uint64_t address;
    uint64_t length;
  } given[PORTALS_IOVECS];
  if (md->length > PORTALS_IOVECS) return PTL_MD_ILLEGAL;
  if (md->length != 0) {
    if (!portals_owns(ni, md->start, md->length * sizeof given[0], false)) return PTL_MD_ILLEGAL;
    portals_read_bytes(md->start, given, md->length * sizeof given[0]);
  }
  list->bytes = 0;
  list->writable = true;
  for (uint32_t i = 0; i < md->length; ++i) {
    const struct portals_piece piece = {(uint32_t)given[i].address, (uint32_t)given[i].length};
    list->pieces[i] = piece;
    if (given[i].length == 0) continue;
    if (given[i].address > UINT32_MAX || given[i].length > INT32_MAX - list->bytes ||
        !portals_owns(ni, piece.address, piece.length, false)) {
      return PTL_MD_ILLEGAL;
    }
    list->bytes += piece.length;
    list->writable &= piece.address >= ni->process.writable;
  }
  return PTL_OK;
}

// Takes a list for them unless `*index` is one already. A failure changes nothing.
__attribute__((noinline)) static int install_iovecs(struct portals_interface* ni, const struct portals_command* command,
                                                    uint16_t* index) {
  struct iovecs list;
  const int status = read_iovecs(ni, &command->entry.md, &list);
  if (status != PTL_OK) return status;
  if ((command->options & PTL_MD_OP_PUT) && !list.writable) return PTL_MD_ILLEGAL;
  if (*index == NO_INDEX) {
    if (pool_is_full(&ni->iovecs)) return PTL_NO_SPACE;
    *index = pool_take(&ni->iovecs);
  }
  struct iovecs* kept = iovecs_at(ni, *index);
  list.handle = kept->handle;
  *kept = list;
  return PTL_OK;
}

static void drop_iovecs(struct portals_interface* ni, struct descriptor* md) {
  if (md->iovecs != NO_INDEX) pool_give_back(&ni->iovecs, md->iovecs);
  md->iovecs = NO_INDEX;
}

// A failure changes nothing.
static int install(struct portals_interface* ni, const struct portals_command* command, struct descriptor* md) {
  const struct portals_description* given = &command->entry.md;
  if (given->queue != PTL_EQ_NONE && queue_find(ni, given->queue) == NULL) return PTL_EQ_INVALID;
  if (given->threshold < PTL_MD_THRESH_INF || command->options > KNOWN_OPTIONS) return PTL_MD_ILLEGAL;
  if (command->options & PTL_MD_IOVEC) {
    const int status = install_iovecs(ni, command, &md->iovecs);
    if (status != PTL_OK) return status;
  } else {
    if (given->length != 0 && !portals_owns(ni, given->start, given->length, command->options & PTL_MD_OP_PUT))
      return PTL_MD_ILLEGAL;
    drop_iovecs(ni, md);
  }
  md->is = *given;
  md->options = command->options;
  md->offset = 0;
  md->spent = false;
  return PTL_OK;
}

int md_create(struct portals_interface* ni, const struct portals_command* command, uint16_t entry, uint32_t* handle) {
  if (pool_is_full(&ni->descriptors)) return PTL_NO_SPACE;
  const uint16_t index = pool_take(&ni->descriptors);
  struct descriptor* md = md_at(ni, index);
  md->iovecs = NO_INDEX;
  const int status = install(ni, command, md);
  if (status != PTL_OK) {
    pool_give_back(&ni->descriptors, index);
    return status;
  }
  md->entry = entry;
  md->transfers = 0;
  md->unlinks = command->flags & PORTALS_MD_UNLINKS;
  md->orphan = false;
  if (entry != NO_INDEX) entry_at(ni, entry)->md = index;
  *handle = md->handle;
  return PTL_OK;
}

void md_free(struct portals_interface* ni, uint16_t index) {
  struct descriptor* md = md_at(ni, index);
  const uint16_t entry = md->entry;
  if (entry != NO_INDEX) {
    entry_at(ni, entry)->md = NO_INDEX;
    if (entry_at(ni, entry)->unlinks) me_free(ni, entry);
  }
  drop_iovecs(ni, md);
  pool_give_back(&ni->descriptors, index);
}

// At the process's request.
void md_unlink_now(struct portals_interface* ni, uint16_t index) {
  if (md_at(ni, index)->options & PTL_MD_EVENT_MANUAL_UNLINK_ENABLE) post_unlink(ni, index);
  md_free(ni, index);
}

int md_attach(struct portals_interface* ni, const struct portals_command* command, struct portals_result* result) {
  const struct entry* entry = entry_find(ni, command->handle);
  if (entry == NULL) return PTL_ME_INVALID;
  if (entry->md != NO_INDEX) return PTL_ME_IN_USE;
  return md_create(ni, command, (uint16_t)portals_index(command->handle), &result->value[0]);
}

int md_bind(struct portals_interface* ni, const struct portals_command* command, struct portals_result* result) {
  return md_create(ni, command, NO_INDEX, &result->value[0]);
}

int md_unlink(struct portals_interface* ni, const struct portals_command* command, struct portals_result* result) {
  (void)result;
  const struct descriptor* md = md_find(ni, command->handle);
  if (md == NULL) return PTL_MD_INVALID;
  if (md->transfers != 0) return PTL_MD_IN_USE;
  md_unlink_now(ni, (uint16_t)portals_index(command->handle));
  return PTL_OK;
}

// The result says whether the MD has a match entry.
int md_update(struct portals_interface* ni, const struct portals_command* command, struct portals_result* result) {
  struct descriptor* md = md_find(ni, command->handle);
  if (md == NULL) return PTL_MD_INVALID;
  result->value[0] = md->entry != NO_INDEX;
  result->md = md->is;
  result->options = md->options;
  if (!(command->flags & PORTALS_INSTALLS_MD)) return PTL_OK;
  const int status = eq_test(ni, command);
  if (status != PTL_OK) return status;
  return md->transfers != 0 ? PTL_MD_NO_UPDATE : install(ni, command, md);
}

bool md_is_writable(const struct portals_interface* ni, const struct descriptor* md, uint32_t offset, uint32_t length) {
  if (length == 0) return true;
  return md->iovecs == NO_INDEX ? md->is.start + offset >= ni->process.writable : iovecs_at(ni, md->iovecs)->writable;
}

unsigned md_pieces(const struct portals_interface* ni, const struct descriptor* md, uint32_t offset, uint32_t length,
                   struct portals_piece pieces[PORTALS_IOVECS]) {
  if (md->iovecs == NO_INDEX) {
    pieces[0] = (struct portals_piece){md->is.start + offset, length};
    return length != 0;
  }
  unsigned count = 0;
  for (const struct portals_piece* from = iovecs_at(ni, md->iovecs)->pieces; length != 0; ++from) {
    if (offset >= from->length) {
      offset -= from->length;
      continue;
    }
    const uint32_t taken = from->length - offset < length ? from->length - offset : length;
    pieces[count++] = (struct portals_piece){from->address + offset, taken};
    length -= taken;
    offset = 0;
  }
  return count;
}

unsigned portals_pieces(const struct portals_interface* ni, const struct portals_transfer* transfer,
                        struct portals_piece pieces[PORTALS_IOVECS]) {
  if (transfer->scattered) return md_pieces(ni, md_at(ni, transfer->md), transfer->offset, transfer->length, pieces);
  pieces[0] = (struct portals_piece){transfer->address, transfer->length};
  return transfer->length != 0;
}
