// The MPEG filter's host program. It always removes the colour; the frames are filtered here or in the switch.
#include <inttypes.h>
#include <stdio.h>

#include "../common/job.h"
#include "colour_remover.h"
#include "frame_filter.h"
#include "protocol.h"

static void write_grey(void* context, const uint8_t* bytes, size_t count) {
  (void)context;
  weir_output("filtered.mpv", bytes, count);
}

static void stop_on(const char* error, const struct colour_remover* remover) {
  if (error == NULL) return;
  fprintf(stderr, "mpeg: after %" PRIu32 " I frames: ", colour_remover_frames(remover));
  weir_fail(error);
}

static void remove_colour(void* remover, const uint8_t* bytes, size_t count) {
  stop_on(colour_remover_feed(remover, bytes, count), remover);
}

static void take_reply(void* remover, const char* bytes, size_t count) {
  remove_colour(remover, (const uint8_t*)bytes, count);
}

static void filter_request(void* filter, const char* bytes, size_t count) {
  frame_filter_feed(filter, (const uint8_t*)bytes, count);
}

// This and the next begin the measured region.
static void filter_on_host(const struct job* job, const struct weir_file* file, struct colour_remover* remover) {
  weir_measure_begin();
  struct frame_filter filter;
  frame_filter_init(&filter, remove_colour, remover);
  job_scan(job, file, filter_request, &filter);
  frame_filter_finish(&filter);
}

static void filter_on_switch(const struct job* job, const struct weir_file* file, struct colour_remover* remover) {
  const struct mpeg_args args = {job->request_bytes};
  struct weir_call call = {.handler = job_handler(weir_node_named(job_text(job, "switch")), "filter_frames"),
                           .stream_length = file->size};
  weir_measure_begin();
  weir_invoke(&call, &args, sizeof args);
  job_stream(job, file, &call, 0, take_reply, remover);
}

int main(int argc, char** argv) {
  (void)argc;
  const struct job job = job_from(argv);
  const struct weir_file file = job_open(weir_node_named(job_text(&job, "storage")), "input");
  struct colour_remover* remover = colour_remover_create(write_grey, NULL);
  if (remover == NULL) weir_fail("mpeg: the host is out of memory");
  (job.active ? filter_on_switch : filter_on_host)(&job, &file, remover);
  stop_on(colour_remover_finish(remover), remover);
  weir_measure_end();
  weir_metric("frames", colour_remover_frames(remover));
  colour_remover_destroy(remover);
  return 0;
}
