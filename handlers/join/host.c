// The host program of the hash join. It always builds and probes the table; the bit vector is here or in the switch.
#include <string.h>

#include "../common/job.h"
#include "bit_vector.h"
#include "host_table.h"
#include "protocol.h"

struct join {
  struct weir_file r, s;
  uint32_t vector_bytes;
  struct bit_vector vector;  // has no bytes when the switch filters
  struct table table;
  uint64_t matches;
  uint64_t s_bytes_to_host;
};

static void build(void* context, const char* bytes, size_t count) {
  struct join* join = context;
  const struct bit_vector vector = join->vector;
  const struct record* const end = (const struct record*)(bytes + count);
  for (const struct record* record = (const struct record*)bytes; record != end; record++) {
    if (vector.bytes != NULL) bit_vector_add(&vector, record->key);
    table_insert(&join->table, record);
  }
}

static void probe(void* context, const char* bytes, size_t count) {
  struct join* join = context;
  const struct bit_vector vector = join->vector;
  const struct record* const end = (const struct record*)(bytes + count);
  for (const struct record* record = (const struct record*)bytes; record != end; record++) {
    if (vector.bytes == NULL || bit_vector_may_hold(&vector, record->key))
      join->matches += table_count(&join->table, record->key);
  }
  join->s_bytes_to_host += count;
}

static void join_on_host(const struct job* job, struct join* join) {
  weir_measure_begin();
  join->vector =
      (struct bit_vector){memset(job_allocate(join->vector_bytes), 0, join->vector_bytes), 8 * join->vector_bytes};
  join->table = table_create(join->r.size / sizeof(struct record));
  job_scan(job, &join->r, build, join);
  job_scan(job, &join->s, probe, join);
  weir_measure_end();
}

static void join_with_switch(const struct job* job, struct join* join) {
  const struct join_args args = {(uint32_t)join->r.size, join->vector_bytes, job->request_bytes};
  struct weir_call call = {.handler = job_handler(weir_node_named(job_text(job, "switch")), "join_filter"),
                           .stream_length = join->r.size + join->s.size};
  weir_measure_begin();
  weir_invoke(&call, &args, sizeof args);
  join->table = table_create(join->r.size / sizeof(struct record));
  job_stream(job, &join->r, &call, 0, build, join);
  job_stream(job, &join->s, &call, args.r_bytes, probe, join);
  weir_measure_end();
}

int main(int argc, char** argv) {
  (void)argc;
  struct job job = job_from(argv);
  job.request_bytes = whole_records(job.request_bytes);
  const weir_node storage = weir_node_named(job_text(&job, "storage"));
  struct join join = {.r = job_open(storage, "r"),
                      .s = job_open(storage, "s"),
                      .vector_bytes = (uint32_t)job_number(&job, "bit_vector")};
  (job.active ? join_with_switch : join_on_host)(&job, &join);
  weir_metric("matches", (int64_t)join.matches);
  weir_metric("s_bytes", (int64_t)join.s.size);
  weir_metric("s_bytes_to_host", (int64_t)join.s_bytes_to_host);
  return 0;
}
