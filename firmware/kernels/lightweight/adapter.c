// The transport over a channel adapter, plain or with a NIC behind it. The network loses nothing, and keeps order.
//
// A short message is copied into a packet, and out of it again. Of a long one, only the header goes at first. The
// target matches it, posts a receive for the place that it has found, and asks for just those bytes. So data is never
// copied or discarded, and never waits in the network.
#include <weir/abi/adapter.h>
#include <weir/abi/boot.h>

#include "../../runtime/services.h"
#include "transport.h"

#define ADAPTER(name) WEIR_REGISTER(WEIR_ADAPTER_BASE, WEIR_ADAPTER_##name)

enum { INLINE_BYTES = 1024, ARRIVALS = 16, MOST_QUIET_PACKETS = 64 };
enum { PACKET_QUEUE = WEIR_FIRST_KERNEL_QUEUE, FIRST_BODY_QUEUE, BODY_QUEUES = 64 };
enum packet_kind { HEADER, ASK };

const struct weir_image_stamp weir_image_stamp = {WEIR_ABI_VERSION, WEIR_IMAGE_ADAPTER_KERNEL};
const uint32_t transport_inline_bytes = INLINE_BYTES;

struct work {
  _Alignas(64) volatile struct weir_work posted;
  struct work* next;
  void (*done)(struct work* work);
};

struct line {
  struct work* first;
  struct work* last;
};

struct packet {
  struct work work;
  struct envelope {
    uint16_t kind;
    uint16_t node;    // that sent it
    uint16_t slot;    // of the message, at its sender
    uint16_t queue;   // for the bytes that are asked for
    uint64_t length;  // of the message's payload, or of what is asked for
  } envelope;
  struct portals_header header;
  uint8_t payload[INLINE_BYTES];
};

// A long message's payload, on either side. It moves a piece at a time.
struct body {
  struct work work;
  struct portals_piece piece;  // what is left of the present one
  const struct portals_piece* more;
  uint32_t left;
  uint16_t node;
  uint16_t slot;
  uint16_t queue;
  struct message* message;  // at the target
};

// So that an outcome and its header come into the cache together.
static _Alignas(128) struct packet arrivals[ARRIVALS];
static uint32_t arrivals_taken;
static struct packet* packet_in_hand;
static struct body sends[TRANSPORT_SLOTS];

static struct line awaited;  // It has been posted, and will raise the interrupt.
static struct line quiet_packets;
static uint32_t quiet_count;
static struct work* free_packets;
static struct work* free_bodies;
static struct line without_queue;
static uint64_t queues_taken;

// ---- Work

static void append(struct line* line, struct work* work) {
  work->next = NULL;
  *(line->first == NULL ? &line->first : &line->last->next) = work;
  line->last = work;
}

static struct work* take_first(struct work** first) {
  struct work* work = *first;
  *first = work->next;
  return work;
}

static void* take_free(struct work** list, size_t bytes) { return *list != NULL ? take_first(list) : allocate(bytes); }

static void set_free(struct work** list, struct work* work) {
  work->next = *list;
  *list = work;
}

static bool is_done(const struct work* work) {
  const bool done = work->posted.outcome.status != WEIR_WORK_PENDING;
  __asm__ volatile("" : : : "memory");
  return done;
}

static uint16_t id_of(uint16_t node) {
  const struct weir_node_run* run = (const struct weir_node_run*)(uintptr_t)job->runs;
  for (uint32_t count = job->run_count; count > 1; count -= count / 2) {
    if (run[count / 2].number <= node) run += count / 2;
  }
  return (uint16_t)(run->id + node - run->number);
}

static void post(struct work* work, uint32_t operation, uint16_t peer, uint16_t queue, struct portals_piece bytes) {
  *(struct weir_work*)&work->posted =
      (struct weir_work){.header = {.destination = peer, .source = peer, .kind = WEIR_KIND_MESSAGE, .tag = queue},
                         .operation = operation,
                         .buffer = bytes.address,
                         .length = bytes.length};
  __asm__ volatile("fence w, o" : : : "memory");
  ADAPTER(DOORBELL) = address_of(&work->posted);
}

static void await(struct work* work, void (*done)(struct work*)) {
  work->done = done;
  append(&awaited, work);
}

// ---- Packets

static struct portals_piece wire_bytes(const struct packet* packet, size_t payload) {
  return (struct portals_piece){address_of(&packet->envelope), (uint32_t)(sizeof packet->envelope + payload)};
}

static void post_arrival(struct packet* packet) {
  post(&packet->work, WEIR_WORK_RECEIVE, WEIR_ANY_NODE, PACKET_QUEUE,
       wire_bytes(packet, sizeof packet->header + INLINE_BYTES));
}

static void post_packet(struct packet* packet, uint16_t node, size_t bytes, uint32_t quiet) {
  packet->envelope.node = (uint16_t)job->node;
  post(&packet->work, WEIR_WORK_SEND | quiet, id_of(node), PACKET_QUEUE, wire_bytes(packet, bytes));
}

// Nothing waits for such a packet, so it is looked at again only when others are sent.
static void send_quietly(struct packet* packet, uint16_t node, size_t bytes) {
  post_packet(packet, node, bytes, WEIR_WORK_QUIET);
  append(&quiet_packets, &packet->work);
  ++quiet_count;
}

static void reclaim_packets(void) {
  for (; quiet_count != 0 && is_done(quiet_packets.first); --quiet_count)
    set_free(&free_packets, take_first(&quiet_packets.first));
}

static struct packet* take_packet(void) {
  if (free_packets == NULL) reclaim_packets();
  return take_free(&free_packets, sizeof(struct packet));
}

// ---- Bodies

static void aim(struct body* body, struct buffer buffer) {
  body->left = buffer.length;
  body->piece = (struct portals_piece){buffer.address, buffer.pieces == 0 ? buffer.length : 0};
  body->more = (const struct portals_piece*)(uintptr_t)buffer.address;
}

static void post_piece(struct body* body, uint32_t operation, void (*done)(struct work*)) {
  if (body->piece.length == 0) body->piece = *body->more++;
  const struct portals_piece bytes = {body->piece.address, weir_min(body->piece.length, body->left)};
  post(&body->work, operation, id_of(body->node), body->queue, bytes);
  await(&body->work, done);
}

// The two sides may have other pieces, so a receive can end short. Says whether any bytes are left.
static bool advance(struct body* body) {
  const uint32_t moved = body->work.posted.outcome.length;
  body->piece.address += moved;
  body->piece.length -= moved;
  return (body->left -= moved) != 0;
}

// ---- Sending

struct portals_header* transport_packet(uint16_t slot) {
  (void)slot;
  packet_in_hand = take_packet();
  return &packet_in_hand->header;
}

static void packet_sent(struct work* work) {
  const uint16_t slot = ((struct packet*)work)->envelope.slot;
  set_free(&free_packets, work);
  driver_sent(slot, true);
}

bool transport_send(uint16_t slot, const struct portals_transfer* transfer, struct buffer payload) {
  struct packet* packet = packet_in_hand;
  const size_t bytes = sizeof packet->header + transfer->length - payload.length;
  const bool is_long = payload.length != 0;
  packet->envelope = (struct envelope){.kind = HEADER, .slot = slot, .length = transfer->length};
  if (is_long) aim(&sends[slot], payload);
  // A sender that outruns the network keeps its slots, and so comes to wait.
  if (is_long || quiet_count < MOST_QUIET_PACKETS) {
    send_quietly(packet, transfer->nid, bytes);
    return !is_long;
  }
  post_packet(packet, transfer->nid, bytes, 0);
  await(&packet->work, packet_sent);
  reclaim_packets();
  return false;
}

static void piece_sent(struct work* work) {
  struct body* body = (struct body*)work;
  advance(body) ? post_piece(body, WEIR_WORK_SEND, piece_sent) : driver_sent(body->slot, true);
}

static void send_body(const struct envelope* ask) {
  struct body* body = &sends[ask->slot];
  body->left = (uint32_t)ask->length;
  body->node = ask->node;
  body->slot = ask->slot;
  body->queue = ask->queue;
  body->left != 0 ? post_piece(body, WEIR_WORK_SEND, piece_sent) : driver_sent(body->slot, true);
}

// ---- Receiving

static void ask_for(const struct body* body) {
  struct packet* packet = take_packet();
  packet->envelope = (struct envelope){.kind = ASK, .slot = body->slot, .queue = body->queue, .length = body->left};
  send_quietly(packet, body->node, 0);
}

static void end_deposit(struct body* body) {
  struct message* message = body->message;
  set_free(&free_bodies, &body->work);
  driver_deposited(message, true);
}

static void piece_received(struct work* work);

static void give_out_queues(void) {
  while (without_queue.first != NULL && queues_taken != UINT64_MAX) {
    struct body* body = (struct body*)take_first(&without_queue.first);
    const int number = __builtin_ctzll(~queues_taken);
    queues_taken |= 1ULL << number;
    body->queue = (uint16_t)(FIRST_BODY_QUEUE + number);
    ask_for(body);
    post_piece(body, WEIR_WORK_RECEIVE, piece_received);
  }
}

static void piece_received(struct work* work) {
  struct body* body = (struct body*)work;
  if (advance(body)) return post_piece(body, WEIR_WORK_RECEIVE, piece_received);
  queues_taken &= ~(1ULL << (body->queue - FIRST_BODY_QUEUE));
  end_deposit(body);
  give_out_queues();
}

void transport_deposit(uint32_t arrival, struct message* message, struct buffer place) {
  _Static_assert(BODY_QUEUES == 8 * sizeof queues_taken, "a bit for each");
  struct body* body = take_free(&free_bodies, sizeof *body);
  body->node = (uint16_t)(arrival >> 16);
  body->slot = (uint16_t)arrival;
  body->message = message;
  aim(body, place);
  if (place.length == 0) {
    ask_for(body);
    return end_deposit(body);
  }
  append(&without_queue, &body->work);
  give_out_queues();
}

// Packets take the receives in the order in which these were posted.
static void take_arrivals(void) {
  for (struct packet* packet = NULL; is_done(&(packet = &arrivals[arrivals_taken % ARRIVALS])->work);
       ++arrivals_taken) {
    const struct envelope* envelope = &packet->envelope;
    if (envelope->kind == ASK) {
      send_body(envelope);
    } else {
      driver_arrived(&packet->header, envelope->node, (uint32_t)envelope->length,
                     (uint32_t)envelope->node << 16 | envelope->slot);
    }
    post_arrival(packet);
  }
}

static void prefetch(const void* address) { __asm__ volatile("ori zero, %0, 1" : : "r"(address)); }  // prefetch.r

void transport_serve(bool was_interrupted) {
  if (was_interrupted) WEIR_REGISTER(WEIR_OS_BASE, WEIR_OS_INTERRUPT) = 0;
  // The adapter's writes have taken these out of the caches.
  const struct packet* next = &arrivals[arrivals_taken % ARRIVALS];
  prefetch(next);
  prefetch(next->payload);
  prefetch(&arrivals[(arrivals_taken + 1) % ARRIVALS]);
  ADAPTER(ACKNOWLEDGE) = 1;
  struct work* unseen = awaited.first;
  awaited.first = NULL;
  while (unseen != NULL) {
    struct work* work = take_first(&unseen);
    is_done(work) ? work->done(work) : append(&awaited, work);
  }
  take_arrivals();
}

void transport_boot(void) {
  for (size_t i = 0; i < ARRIVALS; ++i) post_arrival(&arrivals[i]);
}

// No process has a mailbox here, and an idle kernel goes on moving what is under way.

uint32_t transport_open(const struct portals_process* client, uint32_t replies) {
  (void)client, (void)replies;
  __builtin_trap();
}

void transport_close(struct process* process) { (void)process; }

void transport_finish(void) {}
