// The one implementation of Portals, which the host's kernel and the NIC's firmware both compile: the "platform".
//
// The core never sends, waits or allocates. The platform lends it a transfer with each command or arriving header, and
// a function that returns true has made that transfer a message to send. So an ack or a reply needs no new resource.
//
//   command:  portals_execute() -> true: send it, then portals_sent()
//   arrival:  portals_match(), deposit `length` bytes and discard the rest, portals_deposited() -> true: as above
#pragma once

#include <stdbool.h>

#include <weir/portals_commands.h>

enum portals_operation {
  PORTALS_OP_PUT = 1,
  PORTALS_OP_PUT_WITH_ACK,
  PORTALS_OP_GET,
  PORTALS_OP_GETPUT,
  PORTALS_OP_REPLY,
  PORTALS_OP_ACK,
  PORTALS_OP_DECLINE,          // in place of an ack or a reply that will not come. It makes no event
  PORTALS_OP_FIRMWARE = 0x80,  // from here up, the firmware's own messages
};

// With 16 bytes of payload, it fills a packet.
struct portals_header {
  struct portals_identity source;
  uint32_t awaited;  // the initiator's record of the answer that it awaits, or 0
  uint8_t operation;
  uint8_t pid;  // of the target
  uint8_t portal;
  uint8_t access;
  uint32_t requested;
  uint32_t moved;  // in an ack or a reply
  uint32_t offset;
  uint32_t md;  // the initiator's, for the ack or reply
  uint64_t match_bits;
  uint64_t data;
};

_Static_assert(sizeof(struct portals_header) == 48, "48 + 16 = 64");

// Each such request gets one ack, reply or decline.
static inline bool portals_gets_answer(uint32_t operation) {
  return operation > PORTALS_OP_PUT && operation < PORTALS_OP_REPLY;
}

struct portals_piece {
  uint32_t address;
  uint32_t length;
};

struct portals_transfer {
  struct portals_header header;  // as it arrived, or to send
  uint32_t address;              // of the payload, unless it is scattered
  uint32_t length;               // to deposit or to send
  uint16_t nid;                  // to send to
  bool scattered;                // ask portals_pieces()

  // The rest is the core's.
  uint8_t role;
  uint16_t md;
  struct portals_identity initiator;
  uint32_t offset;
  uint32_t link;
};

// What the kernel says of a process. The core checks every address that the process gives it against this.
struct portals_process {
  struct portals_identity identity;
  uint32_t nodes;
  uint32_t start;     // it may send from here up to `end`
  uint32_t writable;  // and receive from here up
  uint32_t end;
  uint32_t doorbell;  // a word that is set to 1 after each event, which wakes a host that waits for several things
  uint32_t answers;   // NIC mode: its struct portals_answers
};

// One process's portals, lists, descriptors and queues.
struct portals_interface;

#define PORTALS_LEAST_ARENA 4096

// Builds an interface in `arena`, which is aligned to 8 bytes and need not be zero. A posted receive takes about 90
// bytes. Only the first 2 KiB are touched before they are needed. To close one, just stop taking its commands and pass
// null to portals_match(), but keep its arena until its transfers have ended.
struct portals_interface* portals_open(void* arena, uint32_t bytes, const struct portals_process* process);

// `command` is untrusted, and must be a copy that the process cannot change.
bool portals_execute(struct portals_interface* ni, const struct portals_command* command, struct portals_result* result,
                     struct portals_transfer* transfer);

// Whether a put, get or getput needs a record, and none is free. With flow control, the platform holds it back until an
// answer, a failed send or a lost node frees one. None of these needs the process.
bool portals_must_wait(const struct portals_interface* ni, const struct portals_command* command);

// Call it for the headers of one source in order, with `transfer->header` filled in. `ni` is that of `header.pid`, or
// null if there is none. A message that nothing takes gets length 0.
void portals_match(struct portals_interface* ni, struct portals_transfer* transfer);
bool portals_deposited(struct portals_interface* ni, struct portals_transfer* transfer, bool intact);
void portals_sent(struct portals_interface* ni, struct portals_transfer* transfer, bool delivered);

// Turns a request that is dropped, or whose ack is disabled, into its answer, if it gets one.
bool portals_decline(struct portals_transfer* transfer);

// Fails the acks and replies that the node owes for requests that were delivered.
void portals_node_lost(struct portals_interface* ni, uint16_t nid);

// Where the `length` bytes of a scattered transfer lie. Returns the number of pieces, none of which is empty.
unsigned portals_pieces(const struct portals_interface* ni, const struct portals_transfer* transfer,
                        struct portals_piece pieces[PORTALS_IOVECS]);

// NIC mode: tells the process the result of portals_execute(), if it wants to know.
void portals_answer(struct portals_interface* ni, const struct portals_command* command,
                    const struct portals_result* result);

// Wakes the process after the firmware has written it something of its own.
void portals_ring_doorbell(const struct portals_interface* ni);

// For the firmware's own commands.
bool portals_owns(const struct portals_interface* ni, uint32_t address, uint32_t length, bool to_write);

// ---- The platform defines these. The core has checked the addresses.

// Words reach host memory in order, and after any payload that was deposited before. `address` is aligned to 4 bytes.
void portals_write_words(uint32_t address, const uint32_t* words, unsigned count);
// Any alignment. Only getputs and lists of iovecs need them.
void portals_write_bytes(uint32_t address, const void* data, uint32_t length);
void portals_read_bytes(uint32_t address, void* data, uint32_t length);
// PORTALS_SWAP_BYTES of kernel memory that only this transfer uses. A getput's bytes arrive there, and leave from
// there.
uint32_t portals_swap_buffer(const struct portals_transfer* transfer);
