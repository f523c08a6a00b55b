// Grep's host program. It searches the file itself, or has the switch do it with the same code.
#include <string.h>

#include "../common/job.h"
#include "protocol.h"
#include "search.h"

static const char* const kOutOfMemory = "grep: a line is too large for the host's memory";

_Noreturn static void refuse_pattern(const char* cause) { job_refuse("grep: bad pattern: %s", cause); }

static void print_lines(void* matches, const char* lines, size_t length) {
  weir_output("matches.txt", lines, length);
  for (const char* end = lines + length; (lines = memchr(lines, '\n', end - lines)) != NULL; lines++)
    ++*(int64_t*)matches;
}

static void search_request(void* grep, const char* bytes, size_t count) {
  if (!grep_feed(grep, bytes, count)) weir_refuse(kOutOfMemory);
}

static void grep_on_host(const struct job* job, const struct weir_file* file, const char* pattern, int64_t* matches) {
  weir_measure_begin();
  const char* error = NULL;
  struct grep* grep = grep_create(pattern, strlen(pattern), print_lines, matches, &error);
  if (grep == NULL) refuse_pattern(error);
  job_scan(job, file, search_request, grep);
  if (!grep_finish(grep)) weir_refuse(kOutOfMemory);
  weir_measure_end();
  grep_destroy(grep);
}

static void grep_on_switch(const struct job* job, const struct weir_file* file, const char* pattern, int64_t* matches) {
  const struct grep_args args = {strlen(pattern), job->request_bytes};
  struct weir_call call = {.handler = job_handler(weir_node_named(job_text(job, "switch")), "grep"),
                           .stream_length = args.pattern_bytes + file->size};
  struct weir_request invocation;
  struct weir_request pattern_sent;
  weir_measure_begin();
  weir_invoke_start(&invocation, &call, &args, sizeof args);
  weir_stream_write_start(&pattern_sent, &call, 0, pattern, args.pattern_bytes);
  job_stream(job, file, &call, args.pattern_bytes, print_lines, matches);
  weir_wait(&invocation);
  weir_wait(&pattern_sent);
  weir_measure_end();
}

int main(int argc, char** argv) {
  (void)argc;
  const struct job job = job_from(argv);
  weir_output("matches.txt", NULL, 0);
  const char* pattern = job_text(&job, "pattern");
  const char* mistake = grep_check(pattern, strlen(pattern));
  if (mistake != NULL) refuse_pattern(mistake);
  const struct weir_file file = job_open(weir_node_named(job_text(&job, "storage")), "input");
  int64_t matches = 0;
  (job.active ? grep_on_switch : grep_on_host)(&job, &file, pattern, &matches);
  weir_metric("matches", matches);
  return 0;
}
