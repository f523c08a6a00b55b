// The server. It answers requests one by one, and in the end audits every read that the clients made.
#include <stdio.h>
#include <string.h>

#include "store.h"

enum { RING = 64 };

static struct {
  struct weir_request receive, send;
  struct message request, reply;
} ring[RING];

static struct value values[KEYS];
static uint32_t versions;
static uint64_t* replaced_ns;  // for each version: 0 until it is written, and UINT64_MAX while it is the newest

// Returns the reply's length.
static uint32_t answer(const struct message* request, struct message* reply) {
  struct value* value = &values[request->key % KEYS];
  memcpy(reply, request, HEADER_BYTES);
  if (request->operation == GET) {
    reply->value = *value;
    return sizeof *reply;
  }
  replaced_ns[version_of(value)] = weir_now();
  *value = request->value;
  if (version_of(value) >= versions) weir_fail("a write has a value that no client made");
  replaced_ns[version_of(value)] = UINT64_MAX;
  return HEADER_BYTES;
}

static void post_receive(uint32_t place) {
  weir_receive_start(&ring[place].receive, WEIR_ANY_NODE, REQUESTS_QUEUE, &ring[place].request, sizeof(struct message));
}

static void serve(uint32_t clients) {
  for (uint32_t received = 0, sent = 0; clients != 0; post_receive(received++ % RING)) {
    const weir_node client = weir_poll(&ring[received % RING].receive).source;
    const struct message* request = &ring[received % RING].request;
    if (request->operation == GOODBYE) {
      clients--;
      continue;
    }
    const uint32_t place = sent % RING;
    if (sent++ >= RING) weir_wait(&ring[place].send);
    weir_send_start(&ring[place].send, client, REPLIES_QUEUE, &ring[place].reply, answer(request, &ring[place].reply));
  }
}

// All nodes have the same clock. A read is stale if its version had been replaced before the read was even sent.
static void audit(const struct record* records, uint32_t count) {
  for (const struct record* record = records; record != records + count; record++) {
    const uint64_t replaced = record->version < versions ? replaced_ns[record->version] : 0;
    if (replaced == 0) weir_fail("a client saw or wrote a value that the server never had");
    if (replaced >= record->sent_ns) continue;
    fprintf(stderr, "key %u was read %llu ns after it had changed: ", record->key,
            (unsigned long long)(record->sent_ns - replaced));
    weir_fail("a stale read");
  }
  weir_metric("checked_replies", count);
}

void run_server(const struct job* job) {
  const uint32_t clients = job_number(job, "clients");
  const uint32_t requests = job_number(job, "requests");
  versions = KEYS + clients * requests;
  replaced_ns = memset(job_allocate(versions * sizeof *replaced_ns), 0, versions * sizeof *replaced_ns);
  for (uint32_t key = 0; key < KEYS; key++) {
    make_value(&values[key], key, key);
    replaced_ns[key] = UINT64_MAX;
  }
  for (uint32_t place = 0; place < RING; place++) post_receive(place);
  // This waits for the switch to boot.
  if (strcmp(job_text(job, "mode"), "active") == 0) job_handler(weir_node_named("switch0"), "cache_request");
  weir_send(weir_node_named("clients"), AUDIT_QUEUE, NULL, 0);
  serve(clients);

  struct record* records = job_allocate(requests * sizeof *records);
  for (weir_node first = weir_node_named("host0"), client = first; client < first + clients; client++) {
    weir_send(client, AUDIT_QUEUE, NULL, 0);
    weir_receive(client, AUDIT_QUEUE, records, requests * sizeof *records);
    audit(records, requests);
  }
}
