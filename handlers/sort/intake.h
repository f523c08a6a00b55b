// Receives records from several senders into a pile. Every sender always has a receive waiting for it, so long as the
// host waits only through these functions; a host that sent without receiving could block the network.
#pragma once

#include "records.h"

struct intake {
  struct pile* pile;
  bool one_message;  // each sender sends one; otherwise each sends full chunks, and then one that is not full
  uint32_t senders;
  uint32_t unfinished;
  struct weir_request** waits;  // one for each sender, null once it has finished; then one for the caller
  struct chunk** chunks;
};

struct intake intake_create(struct pile* pile, uint32_t most_senders, bool one_message);
void intake_add_sender(struct intake* intake, weir_node sender);

// Receives until the request is done.
struct weir_outcome intake_wait(struct intake* intake, struct weir_request* request);

// Receives until every sender has finished.
void intake_finish(struct intake* intake);
