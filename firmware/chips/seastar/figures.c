// The firmware's counts, which go into result.json as sums over the nodes.
#include <weir/abi/services.h>

#include "firmware.h"

struct figures figures;

EXPORTED void weir_metric(const char* name, int64_t amount) {
  const struct weir_service_call call = {.service = WEIR_SERVICE_METRIC, .name = (uint32_t)name, .value = amount};
  chip_command(&WEIR_REGISTER(WEIR_SERVICES_BASE, WEIR_SERVICES_CALL), &call);
}

// Node 0 names them all, so that the others can leave out their many zeros.
static OUT_OF_LINE void publish(const char* name, uint32_t amount) {
  if (amount != 0 || boot.node == 0) weir_metric(name, amount);
}

#define PUBLISH_FIGURE(name) publish("firmware_" #name, figures.name);

void figures_publish(void) {
  FIGURES(PUBLISH_FIGURE)
  publish("firmware_leaked", pendings_taken + peers_taken);
  publish("firmware_sequence_bytes", boot.table_nodes * sizeof *sequences);
  weir_metric("firmware_idle_pass_ns", (int64_t)(figures.idle_cycles * 1000000 / (boot.clock_hertz / 1000)));
}
