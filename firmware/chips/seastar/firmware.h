// What the parts of the firmware share. README.md says which file does what.
#pragma once

#include <weir/portals_core.h>
#include <weir/seastar/collectives.h>
#include <weir/seastar/mailbox.h>

#include "chip.h"
#include "protocol.h"

// Mostly for the work behind a test of the main loop, so that an idle pass saves no registers.
#define OUT_OF_LINE __attribute__((noinline))

// The C files are compiled as one, so names are unique among them. This marks those that other objects use.
#define EXPORTED __attribute__((used))

// ---- Pending structures: one for each message under way (memory.c)

#define POOL_PENDINGS 512
#define PENDINGS (POOL_PENDINGS + SEASTAR_KERNEL_SENDS)

// What each user must leave in the pool. A request keeps its structure until its response is acknowledged, so requests
// leave some for this node's own commands, and both leave some for the responses that come in.
#define LEFT_BY_REQUESTS 96
#define LEFT_BY_COMMANDS 32

enum pending_state {
  IDLE,
  QUEUED,    // to be sent, or sent again
  AWAITED,   // given to the DMA engine, and not yet answered
  SETTLED,   // its status is known
  PROMISED,  // an offer that this node has cleared, whose body has yet to come
};

struct pending {
  struct portals_transfer transfer;  // of a kernel's message, only `nid` is used
  struct seastar_buffer buffer;
  struct pending* next;
  struct peer* peer;
  struct client* client;  // null for the kernel's
  uint32_t header;        // its address in the kernel's memory
  uint16_t index;
  uint16_t sequence;
  uint16_t ticket;
  uint8_t header_bytes;
  uint8_t kind;    // enum message_kind
  uint8_t state;   // enum pending_state
  uint8_t status;  // enum seastar_status
  uint8_t age;     // in ticks of the timer
  bool in_engine;
  bool numbered;
  bool may_go_unanswered;
  uint8_t operation;  // as in its header
  bool is_commanded;  // by its client, and not an answer to another's
};

struct sequences {
  uint16_t to_send;
  uint16_t dropped;  // has a meaning only while the node's bit is set in `dropped_sources`
};

extern struct pending pendings[PENDINGS];  // the pool, and then the kernel's
extern uint32_t pendings_touched;          // of the pool
extern uint32_t pendings_taken;

// For each node.
extern struct sequences* sequences;
extern uint32_t* dropped_sources;
extern uint32_t* known_sources;
extern uint32_t* watched_nodes;
extern uint32_t* asked_nodes;    // whether they are there
extern uint32_t* doubted_nodes;  // they were down when last tried, so every message to them needs an ACK

static inline bool has_bit(const uint32_t* mask, uint16_t node) { return mask[node / 32] >> node % 32 & 1; }
static inline void set_bit(uint32_t* mask, uint16_t node) { mask[node / 32] |= 1U << node % 32; }
static inline void clear_bit(uint32_t* mask, uint16_t node) { mask[node / 32] &= ~(1U << node % 32); }

void memory_init(void);
void* memory_share(uint32_t share, uint32_t shares, uint32_t* bytes);  // of what is left, for Portals
struct pending* pending_take(uint32_t spare);                          // or null
void pending_free(struct pending* pending);

static inline void* mailbox_at(uint32_t number) { return (void*)(WEIR_RAM_BASE + SEASTAR_MAILBOX_OFFSET(number)); }
static inline bool pool_has(uint32_t spare) { return pendings_taken + spare < POOL_PENDINGS; }

// ---- Sending (peers.c, send.c, answers.c)

enum peer_state {
  FLOWING,
  DRAINING,  // after a NACK, until all that was sent has been answered
  SLEEPING,  // backing off
  PROBING,   // only the oldest is sent, until it is taken
};

// The unsettled messages to one node, ordered or not, oldest first. It exists only while there are any.
struct peer {
  struct pending* first;
  struct pending* last;
  struct pending* unsent;
  struct peer* next;        // in the hash table, or free
  struct peer* next_ready;  // for the DMA engine
  uint32_t key;
  uint32_t wake_time;  // in us
  uint16_t awaited;
  uint8_t state;
  bool ready;
};

extern uint32_t peers_taken;

struct peer* peer_find(uint16_t node, bool unordered);  // or null
void peer_append(struct peer* peer, struct pending* send);
void peer_remove(struct pending* send);
void peer_make_ready(struct peer* peer);
struct peer* peer_take_ready(void);  // or null
void peers_visit(void (*visit)(struct peer*, uint32_t), uint32_t argument);

// `send` has its node, header, buffer and kind. Its owner hears of its end through send_report_finished().
void send_start(struct pending* send);
void send_classify(struct pending* send, uint32_t operation);
void send_resume(struct peer* peer);  // sends whatever it now may
void send_left_engine(struct pending* send);
void send_settle(struct pending* send, enum seastar_status status);
void send_report_finished(void);
bool send_is_quiet(void);
void dma_add(struct weir_seastar_dma* dma, const struct seastar_buffer* buffer);

void answer_take(uint16_t source, uint32_t label);
void answer_give_up(struct pending* send);

// ---- Receiving (receive.c, rendezvous.c)

extern uint32_t responses_owed;

void receive_header(void);
void receive_body(uint32_t stream, const struct pending* receive);
void receive_discard(uint32_t stream);

// What became of a message: a label that lacks only the sequence number.
#define VERDICT(kind) make_label(kind, 0, 0)

uint32_t rendezvous_promise(struct pending* receive);
uint32_t rendezvous_take_body(const struct weir_seastar_header* arrival);
void rendezvous_keep_waiting(uint16_t source, uint32_t ticket);

// ---- Time, and nodes that are lost (timer.c, watch.c)

void timer_watch(void);  // something is awaited
void timer_put_to_sleep(struct peer* peer, uint32_t microseconds);
void timer_ring_by(uint64_t time, uint64_t now);  // in us. It may ring sooner
void timer_serve(void);

void watch_node(uint16_t node);
void watch_note_boot(uint16_t node);
void watch_take_notice(uint16_t source, enum notice notice);
bool watch_tick(bool starts_round);  // tells whether more are needed

// ---- The kernel's mailbox (kernel.c)

extern uint32_t kernel_memory;  // its address, or 0 before the host has booted
extern uint32_t kernel_sends_touched;

bool kernel_serve(void);
bool kernel_has_room(uint32_t events);  // each of the next four may post one
uint32_t kernel_take_message(const struct weir_seastar_header* arrival);
void kernel_received(struct pending* receive, enum seastar_status status);
void kernel_sent(struct pending* send);
void kernel_lose_node(uint16_t node);

// ---- Processes that have a mailbox (clients.c, transfers.c, collective.c, reduce.c)

struct contribution {
  uint64_t values[2];
  struct seastar_member source;
  uint32_t signature;
  uint8_t status;
  bool present;
};

struct collective {
  struct seastar_collective command;
  struct contribution children[SEASTAR_TREE_CHILDREN];  // they may come before the command
  struct pending* sends;                                // set aside, so that it never has to wait for any
  uint64_t first_look;                                  // at its neighbours, in us; 0 until then
  uint64_t next_look;
  uint32_t done;
  bool parent_has_step;
  enum { NO_COLLECTIVE, GATHERING, WAITING_FOR_PARENT } phase;
};

struct client {
  struct portals_interface* ni;  // null while the mailbox is free
  struct portals_identity identity;
  const volatile struct seastar_process_mailbox* mailbox;
  uint32_t replies;
  uint32_t commands_taken;
  uint32_t last_command;  // while it is closing
  uint32_t bad_commands;
  uint16_t pendings;
  uint16_t sends;  // that its own commands started
  bool closing;
  struct collective collective;
};

void clients_init(uint32_t count);
bool client_open(uint32_t mailbox, uint32_t process, uint32_t replies);
bool client_close(uint32_t mailbox);
uint32_t client_take_closed(void);  // a mailbox, or 0
struct client* client_find(uint32_t pid);
bool clients_serve(void);
void clients_watch(uint64_t now);
void clients_lose_node(uint16_t node, bool is_silent);
struct pending* client_take_pending(struct client* client, uint32_t spare);
struct pending* client_take_send(struct client* client);  // for a command, which has made sure of it
void client_free_pending(struct pending* pending);

uint32_t transfer_take_message(struct client* client, const struct weir_seastar_header* arrival);
uint32_t transfer_turn_away(const struct weir_seastar_header* arrival);  // its process has exited
void transfer_received(struct pending* receive, bool intact);
void transfer_send(struct pending* send);
void transfer_sent(struct pending* send);

void collective_start(struct client* client, const struct seastar_collective* command);
void collective_take_message(struct client* client, const struct portals_header* header);
void collective_end(struct client* client, enum seastar_status status);  // if there is one
void collective_sent(const struct pending* send);
void collective_watch(struct collective* collective, uint64_t now);
void collective_lose_node(struct client* client, uint16_t node, bool is_silent);

bool reduce_is_valid(const struct seastar_collective* command);
void reduce(struct seastar_collective* command, const uint64_t values[2]);

// ---- Figures (figures.c). Each is a metric, with "firmware_" before its name.

// clang-format off
#define FIGURES(X)                                                                                                \
  X(messages_sent) X(messages_received) X(implicit_acks) X(nacks) X(early_acks) X(early_nacks) X(retransmissions) \
  X(streams_exhausted) X(pendings_exhausted) X(crc_errors) X(lost_messages) X(failed_sends) X(time_outs)          \
  X(preboot_acks) X(first_postboot_acks) X(sequence_wraps) X(back_offs) X(offers) X(collectives) X(bad_commands)  \
  X(ecc_corrections) X(idle_passes)
// clang-format on

#define DECLARE_FIGURE(name) uint32_t name;

struct figures {
  FIGURES(DECLARE_FIGURE)
  uint64_t idle_cycles;
};

extern struct figures figures;

void figures_publish(void);
