// The mailboxes of processes. Nothing in one is trusted: a command is copied out once, and only the copy is used.
#include <string.h>

#include "firmware.h"

#define MOST_CLIENTS (SEASTAR_MAILBOXES - 1)
#define COMMAND_PENDINGS 128  // shared out among the processes, so that none can starve another
#define IN_REPLIES(client, member) ((client)->replies + offsetof(struct seastar_replies, member))

_Static_assert(sizeof(struct seastar_process_mailbox) <= SEASTAR_MAILBOX_BYTES, "it fits its page");

union command {
  struct portals_command portals;
  struct seastar_collective collective;
  uint32_t words[sizeof(struct portals_command) / 4];
};

_Static_assert(sizeof(union command) == sizeof(struct portals_command), "`words` covers it");

static struct client clients[MOST_CLIENTS];
static struct client* clients_end = clients;  // of those that have ever been open
static uint32_t shares;
static uint32_t sends_each;

void clients_init(uint32_t count) {
  shares = count == 0 ? 1 : weir_min(count, (uint32_t)MOST_CLIENTS);
  sends_each = COMMAND_PENDINGS / shares;
}

bool client_open(uint32_t mailbox, uint32_t process_address, uint32_t replies) {
  const uint32_t number = mailbox - 1;
  if (number >= shares || clients[number].ni != NULL) return false;
  struct portals_process process;
  read_host(process_address, &process, sizeof process);
  uint32_t bytes;
  void* arena = memory_share(number, shares, &bytes);
  struct portals_interface* ni = portals_open(arena, bytes, &process);
  if (!portals_owns(ni, replies, sizeof(struct seastar_replies), true)) return false;

  struct client* client = &clients[number];
  if (client->mailbox != NULL) memset(mailbox_at(mailbox), 0, SEASTAR_MAILBOX_BYTES);
  *client = (struct client){.ni = ni, .identity = process.identity, .mailbox = mailbox_at(mailbox), .replies = replies};
  if (client >= clients_end) clients_end = client + 1;
  return true;
}

// The commands that are in the mailbox now are still obeyed, but a process cannot go on adding to them.
bool client_close(uint32_t mailbox) {
  const uint32_t number = mailbox - 1;
  if (number >= shares || clients[number].ni == NULL || clients[number].closing) return false;
  clients[number].closing = true;
  clients[number].last_command = clients[number].commands_taken + SEASTAR_PROCESS_SLOTS;
  return true;
}

static const volatile struct seastar_request* next_request(const struct client* client) {
  const volatile struct seastar_request* slot = &client->mailbox->slots[client->commands_taken % SEASTAR_PROCESS_SLOTS];
  if (slot->serial != client->commands_taken + 1) return NULL;
  return client->closing && client->commands_taken == client->last_command ? NULL : slot;
}

uint32_t client_take_closed(void) {
  for (struct client* client = clients; client != clients_end; client++) {
    if (client->ni == NULL || !client->closing || next_request(client) != NULL) continue;
    collective_end(client, SEASTAR_BAD_COMMAND);
    if (client->pendings != 0) continue;
    client->ni = NULL;
    return (uint32_t)(client - clients) + 1;
  }
  return 0;
}

struct client* client_find(uint32_t pid) {
  for (struct client* client = clients; client != clients_end; client++) {
    if (client->identity.pid == pid && client->ni != NULL) return client;
  }
  return NULL;
}

struct pending* client_take_pending(struct client* client, uint32_t spare) {
  struct pending* pending = pending_take(spare);
  if (pending == NULL) return NULL;
  pending->client = client;
  pending->is_commanded = false;
  client->pendings++;
  return pending;
}

struct pending* client_take_send(struct client* client) {
  struct pending* send = client_take_pending(client, 0);
  send->is_commanded = true;
  client->sends++;
  return send;
}

void client_free_pending(struct pending* pending) {
  pending->client->pendings--;
  pending->client->sends -= pending->is_commanded;
  pending_free(pending);
}

static OUT_OF_LINE bool initiate_message(struct client* client, const struct portals_command* command) {
  // A process that is closing takes no more answers.
  if (portals_must_wait(client->ni, command) && HAS_OPTION(FLOW_CONTROL) && !client->closing) return false;
  struct pending* send = client_take_send(client);
  struct portals_result result;
  const bool is_message = portals_execute(client->ni, command, &result, &send->transfer);
  if (is_message) transfer_send(send);
  portals_answer(client->ni, command, &result);
  if (!is_message) client_free_pending(send);
  return true;
}

// False if the command must stay in the mailbox.
static bool execute(struct client* client, const struct portals_command* command) {
  if (command->code >= PORTALS_PUT) return initiate_message(client, command);
  struct portals_result result;
  portals_execute(client->ni, command, &result, NULL);
  portals_answer(client->ni, command, &result);
  return true;
}

static OUT_OF_LINE bool take_request(struct client* client, const volatile struct seastar_request* slot) {
  // Otherwise the command stays in the mailbox, which in time holds up its process.
  if (client->sends >= sends_each || !pool_has(LEFT_BY_COMMANDS + SEASTAR_TREE_CHILDREN)) return false;
  union command command;
  const uint32_t kind = slot->kind;
  const uint32_t count = slot->word_count;
#pragma GCC unroll 16
  for (uint32_t i = 0; i < sizeof command / 4; i++) command.words[i] = slot->words[i];
#pragma GCC unroll 16
  for (uint32_t i = sizeof command / 4; i != 0; i--) {
    if (i <= count) break;
    command.words[i - 1] = 0;
  }

  if (kind == SEASTAR_PORTALS) {
    if (!execute(client, &command.portals)) return false;
  } else if (kind == SEASTAR_COLLECTIVE) {
    collective_start(client, &command.collective);
  } else {
    figures.bad_commands++;
    client->bad_commands++;
    write_host(IN_REPLIES(client, bad_commands), &client->bad_commands, sizeof client->bad_commands);
  }
  if (++client->commands_taken % (SEASTAR_PROCESS_SLOTS / 4) == 0)
    write_host(IN_REPLIES(client, commands_taken), &client->commands_taken, sizeof client->commands_taken);
  return true;
}

bool clients_serve(void) {
  bool served = false;
  for (struct client* client = clients; client != clients_end; client++) {
    const volatile struct seastar_request* slot = next_request(client);
    if (slot != NULL && client->ni != NULL) served |= take_request(client, slot);
  }
  return served;
}

void clients_watch(uint64_t now) {
  for (struct client* client = clients; client != clients_end; client++) collective_watch(&client->collective, now);
}

void clients_lose_node(uint16_t node, bool is_silent) {
  for (struct client* client = clients; client != clients_end; client++) {
    if (client->ni == NULL) continue;
    portals_node_lost(client->ni, node);
    collective_lose_node(client, node, is_silent);
  }
}
