#include "store.h"

int main(int argc, char** argv) {
  (void)argc;
  const struct job job = {.args = argv + 1};
  weir_set_reliable(true);
  (weir_self() == weir_node_named("host_server") ? run_server : run_client)(&job);
  return 0;
}
