// Runs on the host. It starts the handler, has the storage node stream a file to it, and waits for the answer.
#include <stdio.h>

#include <weir/host.h>

int main(void) {
  struct weir_file file;
  struct weir_call call = {0};
  if (!weir_open(&file, weir_node_named("storage0"), "input")) weir_fail("storage0 has no file called input");
  if (!weir_find_handler(&call.handler, weir_node_named("switch0"), "count_lines"))
    weir_fail("switch0 has no handler called count_lines");

  const char separator = '\n';
  uint32_t lines = 0;
  call.stream_length = file.size;
  weir_measure_begin();
  weir_invoke(&call, &separator, sizeof separator);
  weir_stream_read(&call, 0, &file, 0, file.size);
  weir_receive(call.handler.node, call.reply_queue, &lines, sizeof lines);
  weir_measure_end();

  weir_metric("lines", lines);
  printf("%u lines\n", (unsigned)lines);
  return 0;
}
