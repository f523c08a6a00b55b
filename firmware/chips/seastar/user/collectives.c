// The process's side of the collectives: it tells the firmware its place in a tree of all the ranks, and waits.
#include <string.h>

#include <weir/process.h>
#include <weir/seastar/collectives.h>
#include <weir/seastar/mailbox.h>

bool seastar_has_collectives(void) {
  return weir_process->nic_mode && weir_process->options & WEIR_SEASTAR_COLLECTIVES;
}

static struct seastar_member member_of(uint32_t rank) {
  const ptl_process_id_t id = weir_id_of_rank(rank);
  return (struct seastar_member){(uint16_t)id.nid, (uint16_t)id.pid};
}

static void place_in_tree(struct seastar_collective* command, uint32_t rank) {
  command->place = SEASTAR_TREE_CHILDREN;
  if (rank != 0) {
    command->parent = member_of((rank - 1) / SEASTAR_TREE_CHILDREN);
    command->place = (rank - 1) % SEASTAR_TREE_CHILDREN;
  }
  uint32_t child = rank * SEASTAR_TREE_CHILDREN + 1;
  for (; child < weir_process->ranks && command->child_count < SEASTAR_TREE_CHILDREN; child++)
    command->children[command->child_count++] = member_of(child);
}

int seastar_allreduce_with(seastar_waiter* wait, void* values, uint32_t count, enum seastar_type type,
                           enum seastar_operation operation) {
  if (!seastar_has_collectives() || count > SEASTAR_REDUCE_BYTES / seastar_type_bytes(type)) return SEASTAR_BAD_COMMAND;
  const uint32_t bytes = count * seastar_type_bytes(type);
  struct seastar_collective command = {.count = (uint8_t)count, .type = type, .operation = operation};
  place_in_tree(&command, weir_process->rank);
  memcpy(command.values, values, bytes);

  volatile struct seastar_replies* replies = seastar_replies();
  const uint32_t done = replies->collectives_done;
  seastar_submit(SEASTAR_COLLECTIVE, &command, sizeof command);
  wait(&replies->collectives_done, done);
  const uint64_t result[] = {replies->collective[0], replies->collective[1]};
  if (replies->collective_status == SEASTAR_OK) memcpy(values, result, bytes);
  return (int)replies->collective_status;
}

int seastar_allreduce(void* values, uint32_t count, enum seastar_type type, enum seastar_operation operation) {
  return seastar_allreduce_with(weir_wait_for_change, values, count, type, operation);
}

int seastar_barrier(void) {
  int32_t none = 0;
  return seastar_allreduce(&none, 0, SEASTAR_INT32, SEASTAR_SUM);
}
