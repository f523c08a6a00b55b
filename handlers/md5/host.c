// MD5's host program. It hashes the chains itself, or has a switch CPU hash each, and then combines their digests.
#include <stdio.h>

#include "../common/job.h"
#include "md5.h"
#include "protocol.h"

struct chains {
  uint32_t count;
  struct md5* hashes;
  uint32_t current;
  uint32_t left_in_block;
};

static void deal_request(void* context, const char* bytes, size_t count) {
  struct chains* chains = context;
  for (const char* end = bytes + count; bytes != end;) {
    const uint32_t taken = weir_min((uint32_t)(end - bytes), chains->left_in_block);
    md5_feed(&chains->hashes[chains->current], bytes, taken);
    bytes += taken;
    chains->left_in_block -= taken;
    if (chains->left_in_block != 0) continue;
    chains->left_in_block = kChainBlockBytes;
    if (++chains->current == chains->count) chains->current = 0;
  }
}

static struct md5_digest combine(const struct md5_digest* digests, uint32_t count) {
  if (count == 1) return digests[0];
  struct md5 md5;
  md5_init(&md5);
  md5_feed(&md5, digests, count * sizeof *digests);
  return md5_finish(&md5);
}

// This and the next begin the measured region.
static void hash_on_host(const struct job* job, const struct weir_file* file, struct md5_digest* digests,
                         uint32_t count) {
  struct chains chains = {count, job_allocate(count * sizeof(struct md5)), 0, kChainBlockBytes};
  weir_measure_begin();
  for (uint32_t i = 0; i < count; i++) md5_init(&chains.hashes[i]);
  job_scan(job, file, deal_request, &chains);
  for (uint32_t i = 0; i < count; i++) digests[i] = md5_finish(&chains.hashes[i]);
}

static void hash_on_switch(const struct job* job, const struct weir_file* file, struct md5_digest* digests,
                           uint32_t count) {
  const struct md5_args args = {(uint32_t)file->size, job->request_bytes, count};
  struct weir_call call = {.handler = job_handler(weir_node_named(job_text(job, "switch")), "md5_chain"),
                           .stream_length = file->size,
                           .placement = WEIR_DEALT,
                           .cpus = (uint8_t)count,
                           .block = kChainBlockBytes};
  if (count > call.handler.cpus) weir_refuse("md5: the switch has fewer CPUs than there are chains");
  weir_measure_begin();
  weir_invoke(&call, &args, sizeof args);
  uint32_t requested = 0;
  uint32_t answered = 0;
  do {
    while (requested < file->size && requested - answered < job->outstanding * job->request_bytes) {
      const uint32_t length = weir_min(job->request_bytes, args.file_bytes - requested);
      weir_stream_read(&call, requested, file, requested, length);
      requested += length;
    }
    for (uint32_t i = 0; i < count; i++) weir_receive(call.handler.node, (uint16_t)i, &digests[i], sizeof *digests);
    answered += job->request_bytes;
  } while (answered < file->size);
}

static void write_digest(const struct md5_digest* digest) {
  char text[2 * sizeof *digest + 1];
  for (size_t i = 0; i < sizeof *digest; i++) snprintf(text + 2 * i, 3, "%02x", ((const uint8_t*)digest)[i]);
  text[sizeof text - 1] = '\n';
  weir_output("digest.txt", text, sizeof text);
}

int main(int argc, char** argv) {
  (void)argc;
  const struct job job = job_from(argv);
  const struct weir_file file = job_open(weir_node_named(job_text(&job, "storage")), "input");
  const uint32_t count = (uint32_t)job_number(&job, "cpus");
  struct md5_digest* digests = job_allocate(count * sizeof *digests);
  (job.active ? hash_on_switch : hash_on_host)(&job, &file, digests, count);
  const struct md5_digest digest = combine(digests, count);
  weir_measure_end();
  write_digest(&digest);
  return 0;
}
