#include "intake.h"

struct intake intake_create(struct pile* pile, uint32_t most_senders, bool one_message) {
  return (struct intake){.pile = pile,
                         .one_message = one_message,
                         .waits = job_allocate((most_senders + 1) * sizeof(struct weir_request*)),
                         .chunks = job_allocate(most_senders * sizeof(struct chunk*))};
}

static void expect_chunk(struct intake* intake, size_t index, weir_node sender) {
  intake->chunks[index] = add_chunk(intake->pile);
  weir_receive_start(intake->waits[index], sender, RECORD_QUEUE, intake->chunks[index]->records, CHUNK_BYTES);
}

void intake_add_sender(struct intake* intake, weir_node sender) {
  intake->waits[intake->senders] = job_allocate(sizeof(struct weir_request));
  expect_chunk(intake, intake->senders++, sender);
  intake->unfinished++;
}

static void take_chunk(struct intake* intake, size_t index) {
  const struct weir_outcome outcome = weir_wait(intake->waits[index]);
  intake->chunks[index]->count = outcome.length / RECORD_BYTES;
  if (intake->one_message ? outcome.more : outcome.length == CHUNK_BYTES) {
    expect_chunk(intake, index, outcome.source);
  } else {
    intake->waits[index] = NULL;
    intake->unfinished--;
  }
}

struct weir_outcome intake_wait(struct intake* intake, struct weir_request* request) {
  intake->waits[intake->senders] = request;
  for (size_t index = 0; (index = weir_wait_any(intake->waits, intake->senders + 1)) != intake->senders;)
    take_chunk(intake, index);
  return weir_wait(request);
}

void intake_finish(struct intake* intake) {
  while (intake->unfinished != 0) take_chunk(intake, weir_wait_any(intake->waits, intake->senders));
}
