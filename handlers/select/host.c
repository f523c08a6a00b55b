// Select's host program. It tests every record itself, or counts those that the switch lets through.
#include "../common/job.h"
#include "../common/records.h"
#include "protocol.h"

struct selection {
  struct key_range range;
  int64_t matches;
};

static struct key_range keys_between(int64_t low, int64_t high) {
  if (low >= high || low > INT32_MAX || high <= INT32_MIN) return (struct key_range){1, 0};
  return (struct key_range){(int32_t)(low < INT32_MIN ? INT32_MIN : low), (int32_t)weir_min(high - 1, INT32_MAX)};
}

static void test_records(void* context, const char* bytes, size_t count) {
  struct selection* selection = context;
  const struct record* records = (const struct record*)bytes;
  int64_t matches = 0;
  for (size_t i = 0; i < count / sizeof *records; i++) matches += in_range(&selection->range, records[i].key);
  selection->matches += matches;
}

static void count_records(void* context, const char* bytes, size_t count) {
  (void)bytes;
  ((struct selection*)context)->matches += (int64_t)(count / sizeof(struct record));
}

static void select_on_host(const struct job* job, const struct weir_file* table, struct selection* selection) {
  weir_measure_begin();
  job_scan(job, table, test_records, selection);
  weir_measure_end();
}

static void select_on_switch(const struct job* job, const struct weir_file* table, struct selection* selection) {
  const struct select_args args = {selection->range, job->request_bytes};
  struct weir_call call = {.handler = job_handler(weir_node_named(job_text(job, "switch")), "select_records"),
                           .stream_length = table->size};
  weir_measure_begin();
  weir_invoke(&call, &args, sizeof args);
  job_stream(job, table, &call, 0, count_records, selection);
  weir_measure_end();
}

int main(int argc, char** argv) {
  (void)argc;
  struct job job = job_from(argv);
  job.request_bytes = whole_records(job.request_bytes);
  const struct weir_file table = job_open(weir_node_named(job_text(&job, "storage")), "input");
  struct selection selection = {keys_between(job_number(&job, "low"), job_number(&job, "high")), 0};
  (job.active ? select_on_switch : select_on_host)(&job, &table, &selection);
  weir_metric("matches", selection.matches);
  return 0;
}
