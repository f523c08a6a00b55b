// Barrier and allreduce. Each NIC combines its process's values with its children's, in a fixed order, and sends them
// to its parent. The root's result comes back down the same way. A failure travels in place of the values.
#include "firmware.h"

// In a header, the values are `match_bits` and `data`; `portal` is the sender's place, `access` a status,
// `requested` says what the sender was asked to do, and `offset` how many collectives it has done.
enum { STEP_UP = PORTALS_OP_FIRMWARE, STEP_DOWN };

// A rank may never come, and a run ends as a deadlock only when no timer is set. So the watch lasts for the longer of
// these, and grows sparse on the way, which makes the end cheap to reach.
#define WATCH_US 3600000000ULL
#define WATCH_TIME_OUTS 16ULL
#define WAIT_TO_GAP 4
#define NEVER UINT64_MAX

static uint32_t signature_of(const struct seastar_collective* command) {
  return (uint32_t)command->count << 16 | (uint32_t)command->type << 8 | command->operation;
}

static bool is_root(const struct seastar_collective* command) { return command->place == SEASTAR_TREE_CHILDREN; }

static bool is_same(struct seastar_member one, struct seastar_member other) {
  return one.node == other.node && one.pid == other.pid;
}

static void send_step(struct client* client, struct seastar_member to, uint8_t step, enum seastar_status status) {
  struct collective* collective = &client->collective;
  struct pending* send = collective->sends;
  collective->sends = send->next;  // NOLINT(clang-analyzer-core.NullDereference): one was set aside for each step
  send->transfer.header = (struct portals_header){.source = client->identity,
                                                  .operation = step,
                                                  .pid = (uint8_t)to.pid,
                                                  .portal = collective->command.place,
                                                  .access = status,
                                                  .requested = signature_of(&collective->command),
                                                  .offset = collective->done,
                                                  .match_bits = collective->command.values[0],
                                                  .data = collective->command.values[1]};
  send->transfer.nid = to.node;
  send->transfer.length = 0;
  transfer_send(send);
}

static void reply(struct client* client, const uint64_t values[2], enum seastar_status status) {
  struct seastar_replies replies;
  replies.collective[0] = values[0];
  replies.collective[1] = values[1];
  replies.collective_status = status;
  replies.collectives_done = ++client->collective.done;
  const uint32_t from = offsetof(struct seastar_replies, collective);
  write_host(client->replies + from, replies.collective, sizeof replies - from);
  portals_ring_doorbell(client->ni);
}

void collective_end(struct client* client, enum seastar_status status) {
  struct collective* collective = &client->collective;
  if (collective->phase == NO_COLLECTIVE) return;
  collective->phase = NO_COLLECTIVE;
  for (uint32_t i = 0; i < collective->command.child_count; i++)
    send_step(client, collective->command.children[i], STEP_DOWN, status);
  if (collective->sends != NULL) client_free_pending(collective->sends);
  figures.collectives++;
  reply(client, collective->command.values, status);
}

static void gather(struct client* client) {
  struct collective* collective = &client->collective;
  struct seastar_collective* command = &collective->command;
  for (uint32_t i = 0; i < command->child_count; i++) {
    const struct contribution* child = &collective->children[i];
    if (!child->present || !is_same(child->source, command->children[i])) return;
  }
  enum seastar_status status = SEASTAR_OK;
  for (uint32_t i = 0; i < command->child_count; i++) {
    struct contribution* child = &collective->children[i];
    child->present = false;
    if (child->signature != signature_of(command)) status = SEASTAR_BAD_COMMAND;
    if (child->status != SEASTAR_OK) status = child->status;
    if (command->count != 0) reduce(command, child->values);
  }
  if (is_root(command)) {
    collective_end(client, status);
  } else {
    collective->phase = WAITING_FOR_PARENT;
    send_step(client, command->parent, STEP_UP, status);
  }
}

static bool exists(struct seastar_member member) { return member.node < boot.nodes && member.pid <= UINT8_MAX; }

static bool is_valid(const struct seastar_collective* command) {
  if (command->child_count > SEASTAR_TREE_CHILDREN || command->place > SEASTAR_TREE_CHILDREN) return false;
  for (uint32_t i = 0; i < command->child_count; i++) {
    if (!exists(command->children[i])) return false;
  }
  return (is_root(command) || exists(command->parent)) && reduce_is_valid(command);
}

OUT_OF_LINE void collective_start(struct client* client, const struct seastar_collective* command) {
  struct collective* collective = &client->collective;
  if (!HAS_OPTION(COLLECTIVES) || collective->phase != NO_COLLECTIVE || !is_valid(command)) {
    figures.bad_commands++;
    reply(client, command->values, SEASTAR_BAD_COMMAND);
    return;
  }
  collective->command = *command;
  collective->phase = GATHERING;
  collective->sends = NULL;
  collective->first_look = 0;
  collective->parent_has_step = false;
  if (HAS_OPTION(FLOW_CONTROL)) timer_watch();
  for (uint32_t count = command->child_count + !is_root(command); count != 0; count--) {
    struct pending* send = client_take_send(client);
    send->next = collective->sends;
    collective->sends = send;
  }
  gather(client);
}

OUT_OF_LINE void collective_take_message(struct client* client, const struct portals_header* header) {
  struct collective* collective = &client->collective;
  const struct seastar_member source = {header->source.nid, header->source.pid};
  if (header->source.jid != client->identity.jid) return;
  if (header->operation == STEP_UP && header->portal < SEASTAR_TREE_CHILDREN) {
    collective->children[header->portal] =
        (struct contribution){{header->match_bits, header->data}, source, header->requested, header->access, true};
    if (collective->phase == GATHERING) gather(client);
  } else if (collective->phase == WAITING_FOR_PARENT && is_same(source, collective->command.parent)) {
    collective->command.values[0] = header->match_bits;
    collective->command.values[1] = header->data;
    collective_end(client, header->access);
  }
}

void collective_sent(const struct pending* send) {
  const struct portals_header* header = &send->transfer.header;
  struct collective* collective = &send->client->collective;
  if (header->operation != STEP_UP || header->offset != collective->done) return;
  if (send->status != SEASTAR_OK) {
    collective_end(send->client, send->status);
  } else if (HAS_OPTION(FLOW_CONTROL)) {
    collective->parent_has_step = true;
    watch_node(collective->command.parent.node);
  }
}

static void watch_neighbours(const struct collective* collective) {
  if (collective->parent_has_step) watch_node(collective->command.parent.node);
  for (uint32_t i = 0; collective->phase == GATHERING && i < collective->command.child_count; i++) {
    if (!collective->children[i].present) watch_node(collective->command.children[i].node);
  }
}

void collective_watch(struct collective* collective, uint64_t now) {
  if (collective->phase == NO_COLLECTIVE) return;
  if (collective->first_look == 0) collective->first_look = collective->next_look = now;
  if (now >= collective->next_look) {
    watch_neighbours(collective);
    const uint64_t waited = now - collective->first_look;
    const bool is_last = waited >= WATCH_US && waited >= WATCH_TIME_OUTS * boot.timeout_us;
    const uint64_t gap = waited / WAIT_TO_GAP;
    collective->next_look = is_last ? NEVER : now + (gap > boot.timeout_us ? gap : boot.timeout_us);
  }
  if (collective->next_look != NEVER) timer_ring_by(collective->next_look, now);
}

// A parent that has booted again has forgotten the step, while such a child may yet bring its own.
void collective_lose_node(struct client* client, uint16_t node, bool is_silent) {
  struct collective* collective = &client->collective;
  const struct seastar_collective* command = &collective->command;
  if (collective->parent_has_step && command->parent.node == node)
    collective_end(client, is_silent ? SEASTAR_TIMED_OUT : SEASTAR_NOT_BOOTED);
  if (collective->phase != GATHERING || !is_silent) return;
  for (uint32_t i = 0; i < command->child_count; i++) {
    if (command->children[i].node != node || collective->children[i].present) continue;
    collective->children[i] =
        (struct contribution){{0}, command->children[i], signature_of(command), SEASTAR_TIMED_OUT, true};
  }
  gather(client);
}
