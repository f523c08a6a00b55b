// What passes between a process and the Portals core, which is in the kernel (host mode) or on the NIC (NIC mode).
// Each struct has one layout on RV32 and RV64. Addresses are those of host memory.
#pragma once

#include <stdint.h>

#define PORTALS_PORTALS 64
#define PORTALS_AC_ENTRIES 8
#define PORTALS_QUEUES 32
#define PORTALS_IOVECS 16
#define PORTALS_SWAP_BYTES 64
#define PORTALS_MOST_ENTRIES 32767  // of each kind

// The wildcard in a field of 16 bits. One less stands for any value that is too large for the field.
#define PORTALS_ANY 0xffff

// A handle has, from the top, a kind, a generation and an index. No valid handle is 0.
enum portals_kind { PORTALS_NI = 1, PORTALS_ME, PORTALS_MD, PORTALS_EQ };
#define PORTALS_KIND_SHIFT 29
#define PORTALS_INDEX_BITS 15

static inline uint32_t portals_index(uint32_t handle) { return handle & ((1U << PORTALS_INDEX_BITS) - 1); }

enum portals_code {
  PORTALS_NI_INIT = 1,
  PORTALS_NI_FINI,
  PORTALS_NI_STATUS,
  PORTALS_NI_HANDLE,
  PORTALS_AC_ENTRY,
  PORTALS_EQ_ALLOC,
  PORTALS_EQ_FREE,
  PORTALS_ME_ATTACH,
  PORTALS_ME_ATTACH_ANY,
  PORTALS_ME_INSERT,
  PORTALS_ME_UNLINK,
  PORTALS_MD_ATTACH,
  PORTALS_MD_BIND,
  PORTALS_MD_UNLINK,
  PORTALS_MD_UPDATE,
  PORTALS_POST,
  PORTALS_PUT,
  PORTALS_GET,
  PORTALS_GETPUT,
};

enum portals_command_flags {
  PORTALS_NO_RESULT = 0x01,  // the process does not wait for one
  PORTALS_ME_UNLINKS = 0x02,
  PORTALS_MD_UNLINKS = 0x04,
  PORTALS_AFTER = 0x08,
  PORTALS_WANTS_ACK = 0x10,
  PORTALS_WHOLE_MD = 0x20,  // in place of `local_offset` and `length`
  PORTALS_INSTALLS_MD = 0x40,
};

// The part of a header that a process must not choose. It is the same in all that a process sends.
struct portals_identity {
  _Alignas(4) uint16_t nid;
  uint16_t pid;
  uint16_t uid;
  uint16_t jid;
};

// An MD but for its options.
struct portals_description {
  uint32_t user_pointer[2];
  uint32_t start;
  uint32_t length;
  int32_t threshold;
  uint32_t max_size;
  uint32_t queue;
};

struct portals_command {
  uint8_t code;
  uint8_t flags;
  uint16_t options;  // of `entry.md`
  uint32_t handle;   // of what the command is about; for PORTALS_ME_ATTACH a portal, for PORTALS_AC_ENTRY an index
  union {
    struct {
      uint64_t match_bits;
      uint64_t ignore_bits;
      uint16_t nid;
      uint16_t pid;
      struct portals_description md;
      uint32_t test_queue;
      uint32_t events_read;  // from `test_queue`
    } entry;
    struct {
      uint64_t match_bits;
      uint64_t data;
      uint16_t nid;
      uint8_t pid;
      uint8_t portal;
      uint32_t access;
      uint32_t local_offset;
      uint32_t length;
      uint32_t remote_offset;
      uint32_t get_md;  // of a getput
    } move;
    struct {
      struct portals_identity who;
      uint16_t portal;
    } access;
    struct {
      uint32_t ring;   // `count` struct portals_event, whose sequence numbers are 0
      uint32_t count;  // a power of two
    } queue;
    struct {
      uint32_t mes;
      uint32_t mds;
      uint32_t queues;
      uint32_t list;
    } limits;
    uint64_t words[7];
  };
};

struct portals_result {
  struct portals_description md;
  uint32_t options;   // of `md`
  uint32_t value[4];  // handles in the order of the call's outputs, a portal, a count, or limits
  uint32_t status;    // PTL_OK or an error
};

struct portals_event {
  uint64_t match_bits;
  uint64_t data;
  uint32_t user_pointer[2];
  uint32_t start;
  uint32_t length;
  int32_t threshold;
  uint32_t max_size;
  uint32_t md;
  uint32_t requested;
  uint32_t moved;
  uint32_t offset;
  struct portals_identity initiator;
  uint16_t options;
  uint8_t kind;
  uint8_t failed;
  uint32_t portal;
  uint32_t link;
  uint32_t sequence;  // counts from 1, and is written last
};

// NIC mode: in the process's memory, where the NIC answers.
struct portals_answers {
  struct portals_result result;
  uint32_t results;  // so far; written last
};

_Static_assert(sizeof(struct portals_command) == 64 && sizeof(struct portals_answers) <= 64, "each is one line");
_Static_assert(sizeof(struct portals_event) == 80, "no padding");

// For a process that makes a command itself. `result` is needed even with PORTALS_NO_RESULT. Gives the status.
int weir_portals_command(const struct portals_command* command, struct portals_result* result);
