// The receiver's side of rendezvous. An offer is matched as any put is, and its body is asked for only if it has a
// place.
#include "firmware.h"

// A ticket is the index of the pending structure, under a few bits that tell its uses apart.
#define TICKET_INDEX (POOL_PENDINGS - 1)
_Static_assert((POOL_PENDINGS & TICKET_INDEX) == 0 && POOL_PENDINGS <= LABEL_MOST_DETAIL, "tickets fit a label");

static uint32_t promises;

uint32_t rendezvous_promise(struct pending* receive) {
  receive->state = PROMISED;
  receive->age = 0;
  receive->ticket = (promises++ * POOL_PENDINGS + receive->index) & LABEL_MOST_DETAIL;
  timer_watch();
  return make_label(CLEAR, receive->ticket, 0);
}

static struct pending* find_promise(uint16_t source, uint32_t ticket) {
  struct pending* receive = &pendings[ticket & TICKET_INDEX];
  const bool fits = receive->state == PROMISED && receive->ticket == ticket;
  return fits && receive->transfer.header.source.nid == source ? receive : NULL;
}

uint32_t rendezvous_take_body(const struct weir_seastar_header* arrival) {
  struct pending* receive = find_promise(arrival->source, label_detail(arrival->label));
  if (receive == NULL) return VERDICT(PREBOOT_ACK);  // the promise was made before a reboot, or has timed out
  receive->state = IDLE;
  receive_body(arrival->stream, receive);
  return VERDICT(ACK);
}

void rendezvous_keep_waiting(uint16_t source, uint32_t ticket) {
  struct pending* receive = find_promise(source, ticket);
  if (receive != NULL) receive->age = 0;
}
