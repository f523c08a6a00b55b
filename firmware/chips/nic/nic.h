// The firmware of a NIC's protocol CPU. It serves the host's queue pairs, and dispatches handlers to the other cores.
#pragma once

#include <weir/abi/nic.h>
#include <weir/common.h>

#define NIC(name) WEIR_REGISTER(WEIR_NIC_BASE, WEIR_NIC_##name)
// Of a register that has several words, or one for each CPU.
#define NIC_WORD(name, index) WEIR_REGISTER(WEIR_NIC_BASE, WEIR_NIC_##name + 4 * (index))

union header {
  struct weir_header fields;
  uint32_t words[4];
};

// A send or a receive that the host has posted.
struct work {
  struct work* next;  // in its line
  union header header;
  uint32_t descriptor;
  uint32_t buffer;
  uint32_t length;
  uint32_t moved;
  uint32_t checksum;

  union {
    uint64_t order;  // of a receive, among all that were posted
    struct {         // of a send
      struct work* next_turn;
      uint32_t credit;  // how far it may fill its stream
    };
  };
};

// main.c
extern weir_node self;
extern uint32_t mtu;
uint32_t lane_of(uint8_t kind);
bool has_room(uint32_t events, const struct weir_header* header);

// memory.c. Records come from the protocol CPU's own memory, and slots of one MTU from the packet memory.
void memory_init(void);
void* memory_take(uint32_t bytes);  // for good, and zero
uint32_t records_left(void);
void* record_take(void);
void record_give(void* record);
uint32_t slots_free(void);
uint32_t slot_take(void);
void slot_give(uint32_t slot);
enum { RECORD_BYTES = 48 };

// table.c
void table_init(void);

// host.c
void take_work(void);
void move_from_host(struct work* work, uint32_t to, uint32_t count);
void move_to_host(struct work* work, uint32_t from, uint32_t count);
void complete(struct work* work, weir_node source, uint32_t status);

// A function that takes a header serves the selected packet. It returns false to leave that for later.

// send.c
void send_init(void);
void post_send(struct work* send);
bool send_next_packet(uint32_t events);
void take_credit(const union header* credit);

// receive.c
void post_receive(struct work* receive);
void cancel_receive(struct work* cancel);
bool take_message(const union header* header);

// dispatch.c
bool dispatch(const struct weir_header* header, uint32_t events);
void store_in_stream(const struct weir_header* header);
