// What the host and the SeaStar's firmware say to each other. Addresses are physical ones of the host.
//
// A mailbox is a ring of commands in a page of scratch memory. Its owner fills a slot, and writes the slot's `serial`
// last: 1 for the first command, then 2 and so on. Reading scratch memory is slow, so the firmware keeps its count of
// the commands that it has taken in host memory, and updates it four times in each round of the ring.
#pragma once

#include <stdint.h>

#include <weir/abi/seastar.h>

// Mailbox n is this far into scratch memory. Mailbox 0 is the kernel's, and the only one that is trusted.
#define SEASTAR_MAILBOX_BYTES 0x1000
#define SEASTAR_MAILBOX_OFFSET(n) (0x59000 + SEASTAR_MAILBOX_BYTES * (n))
#define SEASTAR_MAILBOXES 5

#define SEASTAR_KERNEL_SLOTS 64
#define SEASTAR_KERNEL_SENDS 128  // that the kernel may have under way
#define SEASTAR_EVENTS 64

enum seastar_status {
  SEASTAR_OK,
  SEASTAR_CORRUPT,     // the end-to-end CRC failed
  SEASTAR_NOT_BOOTED,  // the other node has not booted, or has booted again since
  SEASTAR_TIMED_OUT,   // the other node is silent
  SEASTAR_BAD_COMMAND,
};

// `length` bytes at `address`. Or, if `pieces` is not 0, that many struct weir_seastar_piece, which are listed at
// `address` and add up to `length`. The list must stay as it is until the transfer's event.
struct seastar_buffer {
  uint32_t address;
  uint32_t length;
  uint32_t pieces;
};

enum seastar_command_kind {
  SEASTAR_BOOT = 1,  // the first command. Until it comes, the node answers every message with PREBOOT_ACK
  SEASTAR_SEND,      // sends the kernel's packets[pending], and the buffer. SENT follows
  SEASTAR_DEPOSIT,   // puts the payload of `pending` in the buffer, and discards what does not fit. DEPOSITED follows
  SEASTAR_OPEN,      // gives a process mailbox `pending`, and the firmware takes over its messages. DONE follows
  SEASTAR_CLOSE,     // DONE follows, once the firmware has no more use for the memory of mailbox `pending`'s process
  SEASTAR_REPORT,    // adds the firmware's figures to the run's metrics. DONE follows, once nothing is left to send
};

struct seastar_command {
  uint16_t kind;
  uint16_t pending;
  union {
    struct {
      uint32_t memory;     // the address of the kernel's struct seastar_kernel_memory, which is zero
      uint32_t processes;  // that may have a mailbox at once. They get equal shares of scratch memory
    } boot;
    struct {
      struct seastar_buffer buffer;
      uint16_t node;
      uint16_t inline_bytes;  // of payload that follow the header in the packet, in place of a buffer
      uint32_t operation;     // as in the header
    } send;
    struct seastar_buffer deposit;
    struct {
      uint32_t process;  // the address of a struct portals_process, which has its identity and its address map
      uint32_t replies;  // the address, in that map, of a struct seastar_replies that is zero
    } open;
    uint32_t words[6];
  };
  uint32_t serial;
};

struct seastar_kernel_mailbox {
  struct seastar_command slots[SEASTAR_KERNEL_SLOTS];
  uint32_t events_taken;  // the kernel's count. It may lag by up to SEASTAR_EVENTS / 2
};

enum seastar_event_kind {
  SEASTAR_ARRIVED = 1,  // a message for a process without a mailbox. If it is not all inline, DEPOSIT must follow
  SEASTAR_DEPOSITED,
  SEASTAR_SENT,
  SEASTAR_DONE,
  SEASTAR_NODE_LOST,  // node `pending` is silent or has booted again, so the responses that it owed will not come
};

struct seastar_packet {
  uint32_t header[WEIR_SEASTAR_HEADER_BYTES / 4];  // Portals'. The source node and the sequence are in the envelope
  uint8_t payload[WEIR_SEASTAR_INLINE_BYTES];
} __attribute__((aligned(8)));

// Each event interrupts the host.
struct seastar_event {
  struct seastar_packet packet;  // of ARRIVED, as are `length` and `node`
  uint32_t length;               // of the whole payload
  uint16_t node;
  uint16_t pending;
  uint16_t kind;
  uint16_t status;
  uint32_t serial;  // written last: 1 for the first event
};

// The SeaStar sends only from host memory, so all headers are here, where no process can reach them.
struct seastar_kernel_memory {
  uint32_t commands_taken;
  struct seastar_event events[SEASTAR_EVENTS];
  struct seastar_packet packets[SEASTAR_KERNEL_SENDS];
  uint64_t firmware[0x4000];  // its headers, and lists of pieces
};

// The mailbox of a process.

#define SEASTAR_PROCESS_SLOTS 32
#define SEASTAR_PROCESS_WORDS 30

enum seastar_request_kind {
  SEASTAR_PORTALS = 1,  // `words` is a command of the Portals core
  SEASTAR_COLLECTIVE,   // `words` is a struct seastar_collective; see collectives.h
};

struct seastar_request {
  uint32_t words[SEASTAR_PROCESS_WORDS];
  uint16_t kind;
  uint16_t word_count;  // the words beyond count as zero
  uint32_t serial;
};

struct seastar_process_mailbox {
  struct seastar_request slots[SEASTAR_PROCESS_SLOTS];
};

// In the process's memory. The results of Portals commands go where the Portals core puts them.
struct seastar_replies {
  uint32_t commands_taken;
  uint32_t bad_commands;       // that were of no known kind
  uint64_t collective[2];      // the result of the last collective,
  uint32_t collective_status;  // an enum seastar_status,
  uint32_t collectives_done;   // and their count, which is written last
};

// How a process in NIC mode reaches the firmware. The Portals library has these.
void seastar_submit(enum seastar_request_kind kind, const void* command, uint32_t bytes);
volatile struct seastar_replies* seastar_replies(void);
