// A client. It keeps a few requests in flight, and checks and records each reply.
#include <stdlib.h>
#include <string.h>

#include "store.h"

enum { WINDOW = 8 };

static struct exchange {
  struct weir_request send, receive;
  struct message request, reply;
} exchanges[WINDOW];

static weir_node server;
static uint32_t first_version, write_percent;
static struct record* records;

// Each octave of keys is as likely as any other, which is close to Zipf's law.
static uint16_t skewed_key(void) {
  const uint32_t octave = 1U << rand() % KEY_BITS;
  return octave + rand() % octave;
}

// Replies come in any order, so the one that this receives may be to another request.
static void ask(struct exchange* exchange, uint32_t number) {
  const struct record record = {weir_now(), first_version + number, skewed_key(),
                                (uint32_t)rand() % 100 < write_percent ? PUT : GET};
  records[number] = record;
  struct message* request = &exchange->request;
  if (number >= WINDOW) weir_wait(&exchange->send);
  *request = (struct message){.operation = record.operation, .key = record.key, .number = number};
  if (record.operation == PUT) make_value(&request->value, record.key, record.version);
  weir_receive_start(&exchange->receive, WEIR_ANY_NODE, REPLIES_QUEUE, &exchange->reply, sizeof exchange->reply);
  weir_send_start(&exchange->send, server, REQUESTS_QUEUE, request,
                  record.operation == PUT ? sizeof *request : HEADER_BYTES);
}

static void check(const struct message* reply, uint32_t length, uint32_t asked, bool* is_answered) {
  if (reply->number >= asked || is_answered[reply->number]) weir_fail("a reply answers no open request");
  is_answered[reply->number] = true;
  struct record* record = &records[reply->number];
  if (reply->operation != record->operation || reply->key != record->key ||
      length != (record->operation == GET ? sizeof *reply : HEADER_BYTES))
    weir_fail("a reply does not fit its request");
  if (record->operation == PUT) return;
  struct value expected;
  record->version = version_of(&reply->value);
  make_value(&expected, record->key, record->version);
  if (memcmp(&reply->value, &expected, sizeof expected) != 0) weir_fail("a read gave a value that nobody wrote");
}

void run_client(const struct job* job) {
  const uint32_t client = weir_self() - weir_node_named("host0");
  const uint32_t requests = job_number(job, "requests");
  server = weir_node_named("host_server");
  first_version = KEYS + client * requests;
  write_percent = job_number(job, "writes");
  records = job_allocate(requests * sizeof *records);
  bool* is_answered = memset(job_allocate(requests), 0, requests);
  srand(job_number(job, "seed") * 1024 + client);
  weir_receive(server, AUDIT_QUEUE, NULL, 0);

  weir_measure_begin();
  uint32_t asked = 0, hits = 0;
  for (uint32_t answered = 0; answered < requests; answered++) {
    for (; asked < requests && asked < answered + WINDOW; asked++) ask(&exchanges[asked % WINDOW], asked);
    struct exchange* exchange = &exchanges[answered % WINDOW];
    const struct weir_outcome outcome = weir_poll(&exchange->receive);
    check(&exchange->reply, outcome.length, asked, is_answered);
    hits += outcome.source != server;
  }
  weir_measure_end();

  weir_metric("cache_hits", hits);
  weir_send(server, REQUESTS_QUEUE, &(struct message){.operation = GOODBYE}, HEADER_BYTES);
  weir_receive(server, AUDIT_QUEUE, NULL, 0);  // Unasked, the records could fill its adapter and block the requests.
  weir_send(server, AUDIT_QUEUE, records, requests * sizeof *records);
}
