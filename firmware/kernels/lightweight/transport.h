// How the kernel's Portals driver moves messages. Each kernel has one transport: seastar.c or adapter.c.
#pragma once

#include "kernel.h"

enum { TRANSPORT_SLOTS = 128 };  // for sends that are under way

struct message;

// `length` bytes at `address`. Or, if `pieces` is not 0, that many struct portals_piece, which are listed there.
struct buffer {
  uint32_t address;
  uint32_t length;
  uint32_t pieces;
};

// A payload of up to so many bytes follows its header in one packet.
extern const uint32_t transport_inline_bytes;

void transport_boot(void);
// Serves what the hardware has finished. The kernel either `was_interrupted`, or has been waiting for it.
void transport_serve(bool was_interrupted);
// Where the next send's header goes.
struct portals_header* transport_packet(uint16_t slot);
// Says whether the send has ended already. Otherwise driver_sent() follows.
bool transport_send(uint16_t slot, const struct portals_transfer* transfer, struct buffer payload);
// For an arrival whose payload was not in its packet. Discards what does not fit. driver_deposited() follows.
void transport_deposit(uint32_t arrival, struct message* message, struct buffer place);

// For a process whose Portals runs on the NIC. Opening gives the physical address of its mailbox.
uint32_t transport_open(const struct portals_process* client, uint32_t replies);
void transport_close(struct process* process);
// When the node's last process exits.
void transport_finish(void);

// ---- driver.c

void driver_arrived(const struct portals_header* packet, uint16_t node, uint32_t length, uint32_t arrival);
void driver_deposited(struct message* message, bool intact);
void driver_sent(uint16_t slot, bool delivered);
void driver_lose_node(uint16_t node);
// Whether messages wait for their turn to be sent.
bool driver_is_busy(void);
// Waits for the hardware's next interrupt, and serves it.
void driver_wait(void);
// The current process's CALL_OPEN and CALL_PORTALS.
uint64_t driver_open(uint64_t answers_at, uint64_t replies_at);
uint64_t driver_command(uint64_t command_at, uint64_t result_at);
