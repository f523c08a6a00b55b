// Times plain messages between two hosts. With stall=true, the first host also has a stream backed up on the same link.
#include <string.h>

#include "../common/job.h"

enum { MESSAGE_QUEUE = 1, HOG_QUEUE, WARM_UP_TRIPS = 4 };

struct rally {
  weir_node peer;
  uint32_t trips;
  uint32_t bytes;
  char* buffer;
};

struct hog {
  struct weir_call call;
  struct weir_call go_on;
  struct weir_request write;
};

static void echo(const struct rally* rally) {
  for (uint32_t trip = 0; trip < WARM_UP_TRIPS + rally->trips; trip++) {
    struct weir_request receive;
    weir_receive_start(&receive, rally->peer, MESSAGE_QUEUE, rally->buffer, rally->bytes);
    weir_poll(&receive);
    weir_send(rally->peer, MESSAGE_QUEUE, rally->buffer, rally->bytes);
  }
}

static void serve(const struct rally* rally, uint32_t trips) {
  for (uint32_t trip = 0; trip < trips; trip++) {
    struct weir_request receive;
    weir_receive_start(&receive, rally->peer, MESSAGE_QUEUE, rally->buffer + rally->bytes, rally->bytes);
    weir_send(rally->peer, MESSAGE_QUEUE, rally->buffer, rally->bytes);
    if (weir_poll(&receive).length != rally->bytes) weir_fail("bystander: a message came back short");
  }
}

static void time_rally(const struct rally* rally) {
  serve(rally, WARM_UP_TRIPS);
  const uint64_t start = weir_time_ns();
  serve(rally, rally->trips);
  weir_metric_real("latency_ns", (double)(weir_time_ns() - start) / (2.0 * rally->trips));
}

// Returns once the handler has seen the last byte that fits its window.
static void stall(struct hog* hog, uint32_t stream_bytes) {
  uint32_t window_bytes = 0;
  hog->call.reply_queue = HOG_QUEUE;
  hog->call.stream_length = stream_bytes;
  weir_invoke(&hog->call, NULL, 0);
  weir_stream_write_start(&hog->write, &hog->call, 0, job_allocate(stream_bytes), stream_bytes);
  weir_receive(hog->call.handler.node, HOG_QUEUE, &window_bytes, sizeof window_bytes);
  weir_metric("window_bytes", window_bytes);
}

static void drain(struct hog* hog) {
  weir_invoke(&hog->go_on, NULL, 0);
  weir_wait(&hog->write);
  weir_receive(hog->call.handler.node, HOG_QUEUE, NULL, 0);
}

int main(int argc, char** argv) {
  (void)argc;
  const struct job job = job_from(argv);
  const weir_node first = weir_node_named(job_text(&job, "first"));
  const weir_node second = weir_node_named(job_text(&job, "second"));
  struct rally rally = {.peer = weir_self() == first ? second : first,
                        .trips = (uint32_t)job_number(&job, "trips"),
                        .bytes = (uint32_t)job_number(&job, "message")};
  rally.buffer = job_allocate(2 * (size_t)rally.bytes);
  if (weir_self() != first) {
    echo(&rally);
    return 0;
  }

  const bool stalled = job.active && strcmp(job_text(&job, "stall"), "true") == 0;
  struct hog hog = {0};
  if (job.active) {
    const weir_node node = weir_next_hop(first, second);
    hog.call.handler = job_handler(node, "hog");
    hog.go_on.handler = job_handler(node, "go_on");
  }
  weir_measure_begin();
  if (stalled) stall(&hog, job.request_bytes);
  time_rally(&rally);
  weir_measure_end();
  if (stalled) drain(&hog);
  return 0;
}
