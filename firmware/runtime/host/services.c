// The simulator's services, for host programs and processes.
#include "../services.h"

#include <string.h>

#include <weir/host.h>

uint32_t weir_service(const struct weir_service_call* call);

bool weir_find_node(const char* name, weir_node* node) {
  const uint32_t found =
      weir_service(&(struct weir_service_call){.service = WEIR_SERVICE_FIND_NODE, .name = address_of(name)});
  *node = (weir_node)found;
  return found != UINT32_MAX;
}

weir_node weir_next_hop(weir_node from, weir_node to) {
  const uint32_t next =
      weir_service(&(struct weir_service_call){.service = WEIR_SERVICE_NEXT_HOP, .address = from, .length = to});
  if (next == UINT32_MAX) weir_fail("weir_next_hop() needs two different nodes");
  return (weir_node)next;
}

bool weir_switch_beside(weir_node node, uint32_t index, struct weir_switch* found) {
  const uint32_t answer =
      weir_service(&(struct weir_service_call){.service = WEIR_SERVICE_NEIGHBOUR, .address = node, .value = index});
  *found = (struct weir_switch){(weir_node)answer, (answer & WEIR_NEIGHBOUR_IS_ACTIVE) != 0};
  return answer != UINT32_MAX;
}

_Noreturn void weir_refuse(const char* cause) {
  const struct weir_service_call call = {
      .service = WEIR_SERVICE_REFUSE, .address = address_of(cause), .length = (uint32_t)strlen(cause)};
  for (;;) weir_service(&call);
}

void weir_measure_begin(void) { weir_service(&(struct weir_service_call){.service = WEIR_SERVICE_BEGIN}); }

void weir_measure_end(void) { weir_service(&(struct weir_service_call){.service = WEIR_SERVICE_END}); }

void weir_metric(const char* name, int64_t amount) {
  weir_service(
      &(struct weir_service_call){.service = WEIR_SERVICE_METRIC, .name = address_of(name), .value = (uint64_t)amount});
}

void weir_metric_real(const char* name, double amount) {
  struct weir_service_call call = {.service = WEIR_SERVICE_METRIC_REAL, .name = address_of(name)};
  memcpy(&call.value, &amount, sizeof amount);
  weir_service(&call);
}

void weir_output(const char* name, const void* data, size_t length) {
  weir_service(&(struct weir_service_call){.service = WEIR_SERVICE_OUTPUT,
                                           .name = address_of(name),
                                           .address = address_of(data),
                                           .length = (uint32_t)length});
}
