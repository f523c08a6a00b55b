// Runs on the host. It starts the handler, has the storage node stream a file to it, and waits for the answer.
#include <cstdio>

#include <weir/host.h>

int main() {
  weir_file file{};
  weir_call call{};
  if (!weir_open(&file, weir_node_named("storage0"), "input")) weir_fail("storage0 has no file called input");
  if (!weir_find_handler(&call.handler, weir_node_named("switch0"), "count_words"))
    weir_fail("switch0 has no handler called count_words");

  uint32_t words = 0;
  call.stream_length = file.size;
  weir_measure_begin();
  weir_invoke(&call, nullptr, 0);
  weir_stream_read(&call, 0, &file, 0, file.size);
  weir_receive(call.handler.node, call.reply_queue, &words, sizeof words);
  weir_measure_end();

  weir_metric("words", words);
  std::printf("%u words\n", unsigned{words});
}
