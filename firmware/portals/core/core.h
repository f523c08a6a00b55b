// The core's state, and what its files ask of each other.
#pragma once

#include <portals3.h>

#include "pool.h"

struct entry {
  uint32_t handle;
  uint16_t next;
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
  uint32_t handle;
  struct portals_description is;
  uint32_t offset;
  uint32_t transfers;  // that are under way
  uint16_t options;
  uint16_t entry;
  uint16_t iovecs;
  bool spent;  // an operation has made it inactive
  bool unlinks : 1;
  bool orphan : 1;  // PtlNIFini() came during a transfer
};

struct iovecs {
  uint32_t handle;
  uint32_t bytes;
  bool writable;
  struct portals_piece pieces[PORTALS_IOVECS];
};

struct queue {
  uint32_t handle;
  uint32_t ring;
  uint32_t mask;
  uint32_t posted;
  uint32_t owed;  // by operations that are under way
};

struct awaited {
  uint32_t handle;
  uint32_t md;
  uint64_t match_bits;
  uint64_t data;
  uint32_t requested;
  uint16_t nid;
  uint8_t portal;
  bool is_ack : 1;
  bool is_delivered : 1;
};

struct match_list {
  uint16_t head;
  uint16_t tail;
  uint16_t length;
};

struct access_entry {
  uint64_t who;     // as a struct portals_identity
  uint64_t tested;  // its bits that are not wildcards
  uint16_t portal;
};

struct portals_interface {
  struct portals_process process;
  bool initialized;
  uint16_t longest_list;
  uint32_t drops;
  uint32_t links;
  uint32_t results;
  struct pool entries;
  struct pool descriptors;
  struct pool iovecs;
  struct pool queues;
  struct pool awaited;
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

static inline struct iovecs* iovecs_at(const struct portals_interface* ni, uint32_t index) {
  return (struct iovecs*)ni->iovecs.entries + index;
}

static inline struct entry* entry_find(const struct portals_interface* ni, uint32_t handle) {
  return pool_find(&ni->entries, sizeof(struct entry), handle);
}

static inline struct queue* queue_find(const struct portals_interface* ni, uint32_t handle) {
  return pool_find(&ni->queues, sizeof(struct queue), handle);
}

static inline struct descriptor* md_find(const struct portals_interface* ni, uint32_t handle) {
  struct descriptor* md = pool_find(&ni->descriptors, sizeof *md, handle);
  return md != NULL && !md->orphan ? md : NULL;
}

static inline bool md_is_active(const struct descriptor* md) { return md->is.threshold != 0 && !md->spent; }

static inline uint32_t md_bytes(const struct portals_interface* ni, const struct descriptor* md) {
  return md->iovecs == NO_INDEX ? md->is.length : iovecs_at(ni, md->iovecs)->bytes;
}

// Counts one operation against the threshold.
static inline void md_count(struct descriptor* md) {
  if (md->is.threshold > 0 && --md->is.threshold == 0) md->spent = true;
}

static inline uint64_t identity_bits(const struct portals_identity* identity) {
  uint64_t bits;
  __builtin_memcpy(&bits, identity, sizeof bits);
  return bits;
}

static inline uint8_t operation_of(const struct portals_command* command) {
  if (command->code == PORTALS_PUT)
    return command->flags & PORTALS_WANTS_ACK ? PORTALS_OP_PUT_WITH_ACK : PORTALS_OP_PUT;
  return command->code == PORTALS_GET ? PORTALS_OP_GET : PORTALS_OP_GETPUT;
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
// Logs an operation that moved nothing as failed, so that whoever waits for it learns that. `md` is a handle.
void operation_fail(struct portals_interface* ni, struct portals_transfer* transfer, enum role role, uint32_t md);

// awaited.c
void awaited_add(struct portals_interface* ni, struct portals_transfer* request);
void awaited_note_delivery(struct portals_interface* ni, uint32_t handle);
bool awaited_end(struct portals_interface* ni, uint32_t handle);  // false if it has ended already

// initiator.c
bool match_answer(struct portals_interface* ni, struct portals_transfer* transfer);
