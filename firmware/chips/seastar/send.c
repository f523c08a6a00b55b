// A message's way out: through its peer's queue and the DMA engine, to its owner once it has both left and settled.
#include "firmware.h"

static uint32_t in_engine;
static uint16_t unordered_sequence;  // these only tell answers apart, so all nodes can share them
static struct pending* first_finished;
static struct pending* last_finished;

static uint16_t next_sequence(const struct pending* send) {
  if (is_unordered(send->kind)) return unordered_sequence++;
  uint16_t* next = &sequences[send->transfer.nid].to_send;
  const uint16_t sequence = (*next)++;
  if (*next == RESERVED_SEQUENCE) {
    figures.sequence_wraps++;
    ++*next;
  } else if (sequence == RESERVED_SEQUENCE) {
    *next = (uint16_t)boot.first_sequence;
  }
  return sequence;
}

void dma_add(struct weir_seastar_dma* dma, const struct seastar_buffer* buffer) {
  dma->list = buffer->address;
  dma->list_count = buffer->pieces;
  if (buffer->pieces == 0 && buffer->length != 0)
    dma->pieces[dma->count++] = (struct weir_seastar_piece){buffer->address, buffer->length};
}

static void transmit(struct pending* send, uint32_t label) {
  static const struct seastar_buffer nothing;
  struct weir_seastar_send command;
  command.destination = send->transfer.nid;
  command.channel = WEIR_SEASTAR_DATA_CHANNEL;
  command.label = label;
  command.tag = send->index + 1U;
  command.header_bytes = send->header_bytes;
  if (send->buffer.length <= WEIR_SEASTAR_INLINE_BYTES) command.header_bytes += send->buffer.length;
  command.dma.count = 1;
  command.dma.pieces[0] = (struct weir_seastar_piece){send->header, send->header_bytes};
  dma_add(&command.dma, send->kind == OFFER ? &nothing : &send->buffer);
  chip_command(&CHIP(SEND), &command);
  send->in_engine = true;
  in_engine++;
}

// Nothing is left to wait for but the DMA engine.
static void transmit_unanswered(struct pending* send) {
  transmit(send, make_label(send->kind, 0, 0) | LABEL_WANTS_NO_ANSWER);
  send->state = SETTLED;
  send->status = SEASTAR_OK;
  figures.implicit_acks += HAS_OPTION(FLOW_CONTROL);
}

static void transmit_answered(struct pending* send) {
  if (send->numbered) {
    figures.retransmissions++;
  } else {
    send->sequence = next_sequence(send);
    send->numbered = true;
  }
  transmit(send, make_label(send->kind, send->kind == BODY ? send->ticket : 0, send->sequence));
  send->state = AWAITED;
  send->age = 0;
  send->peer->awaited++;
  timer_watch();
}

// A transmission cannot be called back, so one that was refused must leave the engine before it enters again.
static struct pending* next_to_send(const struct peer* peer) {
  struct pending* send = NULL;
  if (peer->state == FLOWING) send = peer->unsent;
  if (peer->state == PROBING && peer->awaited == 0) send = peer->first;
  return send != NULL && !send->in_engine ? send : NULL;
}

// `send` is next_to_send(peer).
static void send_next(struct peer* peer, struct pending* send) {
  // Behind an unanswered message it could be dropped for the sake of order, and then it must be sent again.
  if (send->may_go_unanswered && send == peer->first && !send->numbered && peer->state == FLOWING) {
    peer_remove(send);
    transmit_unanswered(send);
  } else {
    peer->unsent = send->next;
    transmit_answered(send);
  }
}

// The peers take turns, a message each. Afterwards the engine is full, or none of them is ready.
static OUT_OF_LINE void feed_engine(void) {
  while (in_engine < WEIR_SEASTAR_SEND_QUEUE) {
    struct peer* peer = peer_take_ready();
    if (peer == NULL) return;
    struct pending* send = next_to_send(peer);
    if (send == NULL) continue;
    send_next(peer, send);
    if (next_to_send(peer) != NULL) peer_make_ready(peer);
  }
}

void send_resume(struct peer* peer) {
  if (peer == NULL || next_to_send(peer) == NULL) return;
  peer_make_ready(peer);
  feed_engine();
}

void send_classify(struct pending* send, uint32_t operation) {
  const bool is_put = operation == PORTALS_OP_PUT || operation == PORTALS_OP_PUT_WITH_ACK;
  const bool is_tiny = send->buffer.length <= WEIR_SEASTAR_INLINE_BYTES;
  send->kind = operation < PORTALS_OP_REPLY ? REQUEST : RESPONSE;
  send->operation = (uint8_t)operation;
  figures.messages_sent++;
  send->may_go_unanswered = !HAS_OPTION(FLOW_CONTROL);
  // Nothing can run out for a tiny message that gets no response. A collective must learn of a dead node.
  if (HAS_OPTION(IMPLICIT_ACKS) && is_tiny && !portals_gets_answer(operation) && operation < PORTALS_OP_FIRMWARE) {
    const uint16_t node = send->transfer.nid;
    send->may_go_unanswered = !has_bit(doubted_nodes, node);
    // Nothing else would tell that it has died, or come back.
    if (!has_bit(watched_nodes, node)) watch_node(node);
  }
  if (is_tiny || !is_put || !HAS_OPTION(RENDEZVOUS)) return;
  if (send->buffer.length >= boot.rendezvous_bytes) {
    send->kind = OFFER;
    figures.offers++;
  }
}

void send_start(struct pending* send) {
  struct peer* peer = peer_find(send->transfer.nid, is_unordered(send->kind));
  if (peer == NULL && send->may_go_unanswered && in_engine < WEIR_SEASTAR_SEND_QUEUE) {
    transmit_unanswered(send);
    return;
  }
  send->state = QUEUED;
  send->numbered = false;
  peer_append(peer, send);
  peer = send->peer;
  if (in_engine < WEIR_SEASTAR_SEND_QUEUE && next_to_send(peer) == send) {
    send_next(peer, send);
  } else {
    send_resume(peer);
  }
}

static void finish(struct pending* send) {
  send->next = NULL;
  *(first_finished == NULL ? &first_finished : &last_finished->next) = send;
  last_finished = send;
}

void send_left_engine(struct pending* send) {
  send->in_engine = false;
  const bool was_full = in_engine-- == WEIR_SEASTAR_SEND_QUEUE;
  if (send->state == SETTLED) finish(send);
  if (send->state == AWAITED) timer_watch();
  if (was_full) feed_engine();
  if (send->state == QUEUED) send_resume(send->peer);
}

void send_settle(struct pending* send, enum seastar_status status) {
  peer_remove(send);
  send->state = SETTLED;
  send->status = status;
  if (status != SEASTAR_OK) {
    figures.failed_sends++;
    set_bit(doubted_nodes, send->transfer.nid);
  }
  if (!send->in_engine) finish(send);
}

static OUT_OF_LINE void note_debts(const struct pending* send) {
  if (!portals_gets_answer(send->operation)) {
    responses_owed -= send->operation < PORTALS_OP_FIRMWARE;
  } else if (send->status == SEASTAR_OK && HAS_OPTION(FLOW_CONTROL)) {
    watch_node(send->transfer.nid);
  }
}

// One answer can end many messages, for which the kernel's ring of events may lack room; so they wait in a list.
static OUT_OF_LINE void report_finished(void) {
  while (first_finished != NULL) {
    struct pending* send = first_finished;
    if (send->client == NULL && !kernel_has_room(1)) return;
    first_finished = send->next;
    send->state = IDLE;
    if (send->operation != PORTALS_OP_PUT) note_debts(send);
    if (send->client == NULL) {
      kernel_sent(send);
    } else {
      transfer_sent(send);
    }
  }
}

void send_report_finished(void) {
  if (first_finished != NULL) report_finished();
}

bool send_is_quiet(void) { return peers_taken == 0 && in_engine == 0 && first_finished == NULL; }
