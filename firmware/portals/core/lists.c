// Match entries and their lists.
#include "core.h"

static int room_in(const struct portals_interface* ni, uint32_t portal) {
  if (pool_is_full(&ni->entries)) return PTL_NO_SPACE;
  return ni->lists[portal].length >= ni->longest_list ? PTL_ME_LIST_TOO_LONG : PTL_OK;
}

// Puts a new entry after `previous`, or at the head.
static uint16_t link_entry(struct portals_interface* ni, const struct portals_command* command, uint32_t portal,
                           uint16_t previous) {
  struct match_list* list = &ni->lists[portal];
  const uint16_t index = pool_take(&ni->entries);
  struct entry* entry = entry_at(ni, index);
  uint16_t* from_before = previous == NO_INDEX ? &list->head : &entry_at(ni, previous)->next;
  const uint16_t next = *from_before;
  *from_before = index;
  *(next == NO_INDEX ? &list->tail : &entry_at(ni, next)->previous) = index;
  ++list->length;

  entry->next = next;
  entry->previous = previous;
  entry->md = NO_INDEX;
  entry->nid = command->entry.nid;
  entry->pid = command->entry.pid;
  entry->portal = (uint8_t)portal;
  entry->unlinks = command->flags & PORTALS_ME_UNLINKS;
  entry->match_bits = command->entry.match_bits;
  entry->tested_bits = ~command->entry.ignore_bits;
  return index;
}

// Its MD stays, as one without an entry.
void me_free(struct portals_interface* ni, uint16_t index) {
  const struct entry* entry = entry_at(ni, index);
  struct match_list* list = &ni->lists[entry->portal];
  *(entry->previous == NO_INDEX ? &list->head : &entry_at(ni, entry->previous)->next) = entry->next;
  *(entry->next == NO_INDEX ? &list->tail : &entry_at(ni, entry->next)->previous) = entry->previous;
  --list->length;
  if (entry->md != NO_INDEX) md_at(ni, entry->md)->entry = NO_INDEX;
  pool_give_back(&ni->entries, index);
}

static int add_entry(struct portals_interface* ni, const struct portals_command* command, uint32_t portal,
                     uint16_t previous, uint32_t* handle) {
  const int status = room_in(ni, portal);
  if (status == PTL_OK) *handle = entry_at(ni, link_entry(ni, command, portal, previous))->handle;
  return status;
}

int me_attach(struct portals_interface* ni, const struct portals_command* command, struct portals_result* result) {
  const uint32_t portal = command->handle;
  if (portal >= PORTALS_PORTALS) return PTL_PT_INDEX_INVALID;
  const uint16_t previous = command->flags & PORTALS_AFTER ? ni->lists[portal].tail : NO_INDEX;
  return add_entry(ni, command, portal, previous, &result->value[0]);
}

int me_attach_any(struct portals_interface* ni, const struct portals_command* command, struct portals_result* result) {
  for (uint32_t portal = 0; portal < PORTALS_PORTALS; ++portal) {
    if (ni->lists[portal].length != 0) continue;
    result->value[0] = portal;
    return add_entry(ni, command, portal, NO_INDEX, &result->value[1]);
  }
  return PTL_PT_FULL;
}

int me_insert(struct portals_interface* ni, const struct portals_command* command, struct portals_result* result) {
  const struct entry* base = entry_find(ni, command->handle);
  if (base == NULL) return PTL_ME_INVALID;
  const uint16_t previous = command->flags & PORTALS_AFTER ? (uint16_t)portals_index(command->handle) : base->previous;
  return add_entry(ni, command, base->portal, previous, &result->value[0]);
}

int me_post(struct portals_interface* ni, const struct portals_command* command, struct portals_result* result) {
  int status = eq_test(ni, command);
  if (status == PTL_OK) status = me_insert(ni, command, result);
  if (status != PTL_OK) return status;
  const uint16_t index = (uint16_t)portals_index(result->value[0]);
  status = md_create(ni, command, index, &result->value[1]);
  if (status != PTL_OK) me_free(ni, index);
  return status;
}

// The result names the MD that went with it, if any.
int me_unlink(struct portals_interface* ni, const struct portals_command* command, struct portals_result* result) {
  const struct entry* entry = entry_find(ni, command->handle);
  if (entry == NULL) return PTL_ME_INVALID;
  const uint16_t md = entry->md;
  if (md != NO_INDEX && md_at(ni, md)->transfers != 0) return PTL_ME_IN_USE;
  me_free(ni, (uint16_t)portals_index(command->handle));
  if (md != NO_INDEX && md_at(ni, md)->unlinks) {
    result->value[0] = md_at(ni, md)->handle;
    md_unlink_now(ni, md);
  }
  return PTL_OK;
}
