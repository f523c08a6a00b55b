#include "store.h"

int main(int argc, char** argv) {
  (void)argc;
  const struct job job = {.args = argv + 1};
  if (weir_mtu() < sizeof(struct message)) job_refuse("a message needs an MTU of %zu bytes", sizeof(struct message));
  weir_set_reliable(true);
  (weir_self() == weir_node_named("host_server") ? run_server : run_client)(&job);
  return 0;
}
