// The core's state, and what its files ask of each other.
#pragma once

#include <portals3.h>

#include "pool.h"

struct entry {
  struct slot slot;  // `next` is the next of its list
  uint16_t previous;
  uint16_t md;
  uint16_t nid;
  uint16_t pid;
  uint8_t portal;
  bool unlinks;
  uint64_t match_bits;
  uint64_t tested_bits;
};

struct descriptor {
  struct slot slot;  // `next` is its match entry
  struct portals_description is;
  uint32_t offset;
  uint16_t options;
  uint16_t iovecs;
  uint16_t transfers;  // that are under way
  bool unlinks : 1;
  bool spent : 1;   // an operation has made it inactive
  bool orphan : 1;  // PtlNIFini() came during a transfer
};

struct iovecs {
  struct slot slot;
  uint32_t bytes;
  bool writable;
  struct portals_piece pieces[PORTALS_IOVECS];
};

struct queue {
  struct slot slot;
  uint32_t ring;
  uint32_t mask;
  uint32_t posted;
  uint32_t owed;  // by operations that are under way
};

struct match_list {
  uint16_t head;
  uint16_t tail;
  uint16_t length;
};

struct access_entry {
  struct portals_identity who;
  uint16_t portal;
};

struct portals_interface {
  struct portals_process process;
  bool initialized;
  uint16_t longest_list;
  uint32_t drops;
  uint32_t links;
  uint32_t results;
  uint32_t rejected;
  struct pool entries;
  struct pool descriptors;
  struct pool iovecs;
  struct pool queues;
  struct access_entry access[PORTALS_AC_ENTRIES];
  struct match_list lists[PORTALS_PORTALS];
};

// What a transfer is to its MD. Each value is the kind of the operation's START event, whose END is the next kind.
enum role {
  SERVES_GET = PTL_EVENT_GET_START,
  TAKES_PUT = PTL_EVENT_PUT_START,
  SWAPS = PTL_EVENT_GETPUT_START,
  TAKES_REPLY = PTL_EVENT_REPLY_START,
  SENDS = PTL_EVENT_SEND_START,
  TAKES_ACK = PTL_EVENT_ACK,  // which has one event only
  ASKS,                       // the request of a get, which holds no MD
  NO_ROLE,
};

// In the `access` of an ack or a reply.
enum answer_flags { ANSWER_FAILED = 1, ANSWER_OF_SWAP = 2 };

static inline struct entry* entry_at(const struct portals_interface* ni, uint32_t index) {
  return (struct entry*)ni->entries.entries + index;
}

static inline struct descriptor* md_at(const struct portals_interface* ni, uint32_t index) {
  return (struct descriptor*)ni->descriptors.entries + index;
}

static inline struct descriptor* md_find(const struct portals_interface* ni, uint32_t handle) {
  struct descriptor* md = pool_find(&ni->descriptors, handle);
  return md != NULL && !md->orphan ? md : NULL;
}

static inline bool md_is_active(const struct descriptor* md) { return md->is.threshold != 0 && !md->spent; }

static inline const struct iovecs* md_iovecs(const struct portals_interface* ni, const struct descriptor* md) {
  return md->iovecs == NO_INDEX ? NULL : pool_at(&ni->iovecs, md->iovecs);
}

static inline uint32_t md_bytes(const struct portals_interface* ni, const struct descriptor* md) {
  return md->iovecs == NO_INDEX ? md->is.length : md_iovecs(ni, md)->bytes;
}

// Counts one operation against the threshold.
static inline void md_count(struct descriptor* md) {
  if (md->is.threshold > 0 && --md->is.threshold == 0) md->spent = true;
}

// Each carries out a command, and gives its status.
typedef int command_function(struct portals_interface* ni, const struct portals_command* command,
                             struct portals_result* result);
command_function me_attach, me_attach_any, me_insert, me_unlink, me_post;
command_function md_attach, md_bind, md_unlink, md_update;
command_function eq_alloc, eq_free;
int initiate(struct portals_interface* ni, const struct portals_command* command, struct portals_transfer* transfer);

// lists.c
void me_free(struct portals_interface* ni, uint16_t index);

// descriptors.c. `entry` may be NO_INDEX.
int md_create(struct portals_interface* ni, const struct portals_command* command, uint16_t entry, uint32_t* handle);
void md_free(struct portals_interface* ni, uint16_t index);
void md_unlink_now(struct portals_interface* ni, uint16_t index);
bool md_is_writable(const struct portals_interface* ni, const struct descriptor* md, uint32_t offset, uint32_t length);
unsigned md_pieces(const struct portals_interface* ni, const struct descriptor* md, uint32_t offset, uint32_t length,
                   struct portals_piece pieces[PORTALS_IOVECS]);

// events.c. An operation holds its MD from begin to end. The transfer has its header, role, md, offset and length.
int eq_test(const struct portals_interface* ni, const struct portals_command* command);
void post_unlink(struct portals_interface* ni, uint16_t md);
void operation_begin(struct portals_interface* ni, struct portals_transfer* transfer);
void operation_end(struct portals_interface* ni, struct portals_transfer* transfer, bool succeeded);

// initiator.c
bool match_answer(struct portals_interface* ni, struct portals_transfer* transfer);
