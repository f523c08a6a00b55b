// The sender's half of flow control: what each answer does to a peer's messages.
//
// After a NACK the sender waits until everything that it has sent is answered. It then sends the oldest message alone
// until that is taken, and the rest after it. So retransmissions are in order, and no answer is ever ambiguous.
#include "firmware.h"

// A guess at how long the receiver needs for a message, at 1 GB/s.
#define MESSAGE_NS 500
#define LONGEST_BACK_OFF_US 1000000

static uint32_t back_off_us(const struct pending* send, uint32_t place_in_line) {
  const uint64_t wait = (uint64_t)place_in_line * (send->buffer.length + (uint64_t)MESSAGE_NS) / 1024;
  return wait < LONGEST_BACK_OFF_US ? (uint32_t)wait : LONGEST_BACK_OFF_US;
}

static void move_on(struct peer* peer) {
  if (peer->first == NULL) return;
  if (peer->state == DRAINING && peer->awaited == 0) {
    if (peer->wake_time != 0) {
      figures.back_offs++;
      timer_put_to_sleep(peer, peer->wake_time);
      return;
    }
    peer->state = PROBING;
  }
  send_resume(peer);
}

static void refuse(struct pending* send, uint32_t label) {
  struct peer* peer = send->peer;
  figures.nacks++;
  figures.early_nacks += send->in_engine;
  send->state = QUEUED;
  peer->awaited--;
  if (peer->state != DRAINING) peer->wake_time = 0;  // while it drains, this is the length of the sleep to come
  peer->state = DRAINING;
  const uint32_t kind = label_kind(label);
  if (kind == NACK && HAS_OPTION(BACKOFF)) peer->wake_time = back_off_us(send, label_detail(label));
  if (kind == NACK_OFFER) send->kind = REQUEST;
  // The receiver waits for a message that this node has given up.
  if (kind == NACK_OUT_OF_ORDER && send == peer->first) send->sequence = RESERVED_SEQUENCE;
}

// If it was the probe, the others may follow it.
static void end_probe(struct peer* peer) {
  if (peer->state != PROBING) return;
  peer->state = FLOWING;
  peer->unsent = peer->first;
}

static void send_body(struct pending* offer, uint32_t ticket) {
  struct peer* peer = offer->peer;
  peer_remove(offer);
  move_on(peer);
  offer->kind = BODY;
  offer->ticket = (uint16_t)ticket;
  send_start(offer);
}

// Answers come in order, so an earlier message that has none was lost when the node went down.
static void fail_earlier(const struct pending* send, bool refused_ones_too) {
  for (struct pending *earlier = send->peer->first, *next; earlier != send; earlier = next) {
    next = earlier->next;
    if (refused_ones_too || earlier->state == AWAITED) send_settle(earlier, SEASTAR_NOT_BOOTED);
  }
}

static OUT_OF_LINE void take_unusual(struct peer* peer, struct pending* send, uint32_t label) {
  const uint32_t kind = label_kind(label);
  const bool unordered = label & LABEL_UNORDERED;
  if (send != peer->first) fail_earlier(send, kind == PREBOOT_ACK || (kind < NACK && !unordered));
  if (kind >= NACK) {
    refuse(send, label);
  } else {
    figures.early_acks += send->in_engine;
    figures.preboot_acks += kind == PREBOOT_ACK;
    figures.first_postboot_acks += kind == FIRST_POSTBOOT_ACK;
    end_probe(peer);
    if (kind == CLEAR) {
      send_body(send, label_detail(label));
      return;
    }
    send_settle(send, kind == PREBOOT_ACK ? SEASTAR_NOT_BOOTED : SEASTAR_OK);
  }
  move_on(peer);
}

void answer_take(uint16_t source, uint32_t label) {
  const uint32_t kind = label_kind(label);
  if (kind == NOTICE) {
    const enum notice notice = label_sequence(label);
    notice == BODY_IS_COMING ? rendezvous_keep_waiting(source, label_detail(label)) : watch_take_notice(source, notice);
    return;
  }
  if (kind == FIRST_POSTBOOT_ACK) watch_note_boot(source);
  struct peer* peer = peer_find(source, label & LABEL_UNORDERED);
  struct pending* send = peer != NULL ? peer->first : NULL;
  while (send != NULL && (send->state != AWAITED || send->sequence != label_sequence(label))) send = send->next;
  if (send == NULL) return;  // it has timed out, or is from before a reboot

  if (kind == ACK && send == peer->first && peer->state == FLOWING) {  // nearly always
    figures.early_acks += send->in_engine;
    send_settle(send, SEASTAR_OK);
    return;
  }
  take_unusual(peer, send, label);
}

void answer_give_up(struct pending* send) {
  struct peer* peer = send->peer;
  figures.time_outs++;
  end_probe(peer);
  send_settle(send, SEASTAR_TIMED_OUT);
  move_on(peer);
}
