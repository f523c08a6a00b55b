// Each host reads its share, and gathers the records for each other host into chunks that it sends.
#include "distribution.h"

// Two chunks take turns: one fills while the other leaves.
struct bucket {
  struct weir_request sends[2];
  struct record* chunks[2];
  uint64_t sent;
  struct record* next;
  struct record* end;
};

struct dealer {
  struct distribution* distribution;
  struct intake intake;
  struct bucket* buckets;
};

// This host's own records go straight into the pile.
static void open_bucket(struct dealer* dealer, uint32_t host) {
  struct bucket* bucket = &dealer->buckets[host];
  const size_t turn = bucket->sent % 2;
  if (host == dealer->distribution->group.rank) {
    bucket->chunks[turn] = add_chunk(&dealer->distribution->pile)->records;
  } else if (bucket->sent >= 2) {
    intake_wait(&dealer->intake, &bucket->sends[turn]);
  } else {
    bucket->chunks[turn] = job_allocate(CHUNK_BYTES);
  }
  bucket->next = bucket->chunks[turn];
  bucket->end = bucket->next + CHUNK_RECORDS;
}

static void close_bucket(struct dealer* dealer, uint32_t host) {
  const struct group* group = &dealer->distribution->group;
  struct bucket* bucket = &dealer->buckets[host];
  const size_t turn = bucket->sent++ % 2;
  struct record* records = bucket->chunks[turn];
  const uint32_t count = bucket->next - records;
  if (host == group->rank) {
    ((struct chunk*)records)->count = count;
  } else {
    weir_send_start(&bucket->sends[turn], group_node(group, host), RECORD_QUEUE, records, count * RECORD_BYTES);
  }
}

static void deal(struct dealer* dealer, const struct record* records, size_t count) {
  const uint32_t* splitters = dealer->distribution->splitters;
  const uint32_t hosts = dealer->distribution->group.size;
  for (const struct record* record = records; record != records + count; record++) {
    const uint32_t host = host_of(record, splitters, hosts);
    struct bucket* bucket = &dealer->buckets[host];
    copy_record(bucket->next++, record);
    if (bucket->next != bucket->end) continue;
    close_bucket(dealer, host);
    open_bucket(dealer, host);
  }
}

// As job_scan(), but it receives while it waits.
static void scan(struct dealer* dealer, const struct weir_file* share) {
  const struct job* job = &dealer->distribution->job;
  char* const buffers[2] = {job->buffers[0], job->buffers[job->outstanding - 1]};
  struct weir_request reads[2];
  for (uint64_t asked = 0, done = 0; done * job->request_bytes < share->size; done++) {
    for (; asked < done + job->outstanding && asked * job->request_bytes < share->size; asked++) {
      const uint64_t offset = asked * job->request_bytes;
      weir_read_start(&reads[asked % 2], share, offset, buffers[asked % 2],
                      weir_min(share->size - offset, (uint64_t)job->request_bytes));
    }
    const uint32_t length = intake_wait(&dealer->intake, &reads[done % 2]).length;
    deal(dealer, (const struct record*)buffers[done % 2], length / RECORD_BYTES);
  }
}

void distribute_on_hosts(struct distribution* distribution) {
  const struct group* group = &distribution->group;
  const struct weir_file share = job_open(group_node_named("storage", group->rank), "input");
  struct dealer dealer = {distribution, intake_create(&distribution->pile, group->size, false),
                          job_allocate(group->size * sizeof(struct bucket))};
  for (uint32_t host = 0; host < group->size; host++) {
    if (host != group->rank) intake_add_sender(&dealer.intake, group_node(group, host));
    dealer.buckets[host].sent = 0;
    open_bucket(&dealer, host);
  }

  group_start_together(group);
  weir_measure_begin();
  scan(&dealer, &share);
  // Each host starts with another, so that they do not all send to the same one.
  for (uint32_t i = 0; i < group->size; i++) close_bucket(&dealer, (group->rank + i) % group->size);
  intake_finish(&dealer.intake);
  weir_measure_end();
}
