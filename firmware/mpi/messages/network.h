// How MPI's messages use Portals. docs/mpi.md describes the protocols.
#pragma once

#include <weir/process.h>

#include "../requests.h"

enum portal {
  PORTAL_MESSAGES = 61,  // the last three, which leaves the others to the program
  PORTAL_READS,          // a late receiver gets a long message here
  PORTAL_NOTICES,
};

// Match bits, from the top: protocol 2, channel 2, context 11, source 18, tag 31.
#define BIT_LONG (1ULL << 63)     // If it is unexpected, only its header is kept.
#define BIT_GUARDED (1ULL << 62)  // The same, unless the first block has room.
#define CHANNEL_SHIFT 60
#define CONTEXT_SHIFT 49
#define SOURCE_SHIFT 31
#define MOST_RANKS (1 << (CONTEXT_SHIFT - SOURCE_SHIFT))
#define SOURCE_BITS ((MOST_RANKS - 1ULL) << SOURCE_SHIFT)
#define TAG_BITS ((1ULL << SOURCE_SHIFT) - 1)

static inline uint64_t match_bits(struct envelope envelope, int source) {
  return (uint64_t)envelope.channel << CHANNEL_SHIFT | (uint64_t)envelope.comm->context << CONTEXT_SHIFT |
         ((uint64_t)source << SOURCE_SHIFT & SOURCE_BITS) | ((uint64_t)envelope.tag & TAG_BITS);
}

static inline uint64_t ignore_bits(struct envelope from) {
  return BIT_LONG | BIT_GUARDED | (from.rank == MPI_ANY_SOURCE ? SOURCE_BITS : 0) |
         (from.tag == MPI_ANY_TAG ? TAG_BITS : 0);
}

static inline bool matches(struct envelope from, uint64_t bits) {
  return ((match_bits(from, from.rank) ^ bits) & ~ignore_bits(from)) == 0;
}

// Of a hash table of lists, by match bits. It is made when first used.
static inline struct list* bucket_in(struct list** table, uint64_t bits) {
  enum { BUCKET_BITS = 12 };
  if (*table == NULL)
    *table = weir_reserve(sizeof **table << BUCKET_BITS) ?: wmpi_allocate(sizeof **table << BUCKET_BITS);
  return *table + ((bits & ~(BIT_LONG | BIT_GUARDED)) * 0x9e3779b97f4a7c15 >> (64 - BUCKET_BITS));
}

static inline MPI_Status status_of(uint64_t bits, size_t bytes) {
  return (MPI_Status){.MPI_SOURCE = (int)((bits & SOURCE_BITS) >> SOURCE_SHIFT),
                      .MPI_TAG = (int)(bits & TAG_BITS),
                      .wmpi_bytes = bytes};
}

// All sends and gets share two descriptors, so an event finds its request by an address, which fits in 32 bits. A put's
// header data has the send's in its low half, and the offset of its data in the high one. A get's match bits have the
// send's and the receive's. A notice's have the send's, and its kind. An address leaves its lowest bit free for these:
#define DATA_ASKS_FOR_CREDIT 1U
#define BIT_ONE_SIDED 1U

static inline uint64_t pair_of(uint32_t high, uint32_t low) { return (uint64_t)high << 32 | low; }
static inline uint32_t name_of(MPI_Request request) { return (uint32_t)(uintptr_t)request; }
static inline MPI_Request request_named(uint64_t pair) { return (MPI_Request)(uintptr_t)((uint32_t)pair & ~1U); }

enum notice { NOTICE_LANDING, NOTICE_CANCEL, NOTICE_CANCELLED, NOTICE_ROOM, NOTICE_FULL, NOTICE_WAKE };

// The third is made only if very many sends are under way.
enum { EXPECTED, UNEXPECTED, LATE_READS, QUEUES };

// Of messages.
struct load {
  uint32_t messages, bytes;
};

extern struct network {
  ptl_handle_ni_t interface;
  ptl_handle_eq_t queues[QUEUES];
  ptl_handle_md_t outgoing;  // all of the process's memory
  ptl_handle_md_t incoming;  // all that it may write
  int queue_count;
  size_t eager_limit;
  struct load limit;  // of the unexpected messages that a rank wants to hold
  struct load share;  // that a rank may send to another before it hears from it
} wmpi_network;

#define ANY_PROCESS ((ptl_process_id_t){PTL_NID_ANY, PTL_PID_ANY})

void wmpi_expect_ok(int code, const char* what);
void wmpi_notify(ptl_process_id_t whom, enum notice notice, uint32_t send);
void wmpi_put_message(MPI_Request send, uint64_t protocol, bool asks_for_credit);
// Lets the two calls below reach all of this rank's memory.
void wmpi_expose_memory(void);
// Each gives the request more events to await. `offset` counts from where the target's memory is readable or writable.
void wmpi_put(MPI_Request request, const char* data, size_t bytes, int world_rank, uint32_t offset);
void wmpi_get(MPI_Request request, char* data, size_t bytes, int world_rank, uint32_t offset);

static inline int world_rank_of(struct envelope to) {
  return to.channel == CHANNEL_USER ? wmpi_member(to.comm->peers, to.rank) : to.rank;
}

static inline bool awaits_match(MPI_Request send) {
  return span_bytes(send->span) > wmpi_network.eager_limit || send->mode == MODE_SYNCHRONOUS;
}

void wmpi_open_credit(void);
// Takes none, unless the message will complete whatever its receiver does. It must then be put at once.
bool wmpi_take_credit(int world_rank, size_t bytes, bool* asks_for_credit);
void wmpi_renew_credit(int world_rank, bool is_full);
// Answers a message that asks for credit, once all that came before it have been seen.
void wmpi_grant_credit(ptl_process_id_t sender);

// A message that came before its receive.
struct message {
  struct node among_all;  // of those that no receive has matched
  struct node in_bucket;
  struct node in_block;
  struct block* block;   // that holds its data, if one does
  struct message* next;  // among those that are arriving, or the spare ones
  uint64_t bits;
  MPI_Request send;  // at the sender
  uint32_t offset;   // of the data there
  ptl_process_id_t sender;
  size_t length;
  char* data;  // null if only its header is here
  ptl_seq_t link;
  bool is_arriving, is_damaged, is_in_bucket;
  bool is_claimed;      // matched or cancelled
  MPI_Request receive;  // that has matched it, and waits for the rest of its data
};

// Returns the entry before which receives are posted.
ptl_handle_me_t wmpi_open_unexpected(void);
// `code` is what Portals gave with the event.
void wmpi_handle_unexpected(int code, const ptl_event_t* event);
void wmpi_drain_unexpected(void);
// Gives the receive the first unexpected message that it matches, if there is one.
bool wmpi_take_unexpected(MPI_Request receive);
bool wmpi_withdraw_unexpected(ptl_process_id_t sender, MPI_Request send);

void wmpi_open_receives(void);
// The first of the receives that wait in the library to match these bits, which then waits there no more.
MPI_Request wmpi_take_waiting(uint64_t bits);
// Notes in the status what has matched, and whether it fits.
void wmpi_note_match(MPI_Request receive, uint64_t bits, size_t length);
void wmpi_pull(MPI_Request receive, const struct message* message);
