#include "servers.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>

#include <weir/handler.h>

// The arrays are indexed by the end that changes, so the private side comes first. Nothing changes after start-up.
static struct server {
  uint32_t address[2];
  uint32_t first_port[2];  // in the host's byte order
  uint32_t ports;
  uint8_t protocol;  // or 0 for both
} servers[32];
static uint32_t count;

static void require(bool is_well_formed) {
  if (!is_well_formed)
    weir_refuse("each of the NAT's 'servers' must be [tcp:|udp:]PORT[-LAST]:ADDRESS[:PORT], such as 80:10.0.0.1");
}

static bool skip(const char** text, const char* word) {
  const bool is_there = strncmp(*text, word, strlen(word)) == 0;
  if (is_there) *text += strlen(word);
  return is_there;
}

static uint32_t read_port(const char** text) {
  char* end = NULL;
  const uint32_t port = strtoul(*text, &end, 10);
  require(port - 1 < UINT16_MAX);
  *text = end;
  return port;
}

static uint32_t read_address(const char** text) {
  char word[INET_ADDRSTRLEN] = "";
  const size_t length = strcspn(*text, ":,");
  struct in_addr address = {0};
  require(length < sizeof word && inet_pton(AF_INET, memcpy(word, *text, length), &address) == 1);
  *text += length;
  return address.s_addr;
}

static struct server read_server(const char** text, uint32_t public_address) {
  const uint8_t protocol = skip(text, "tcp:") ? IPPROTO_TCP : skip(text, "udp:") ? IPPROTO_UDP : 0;
  const uint32_t first = read_port(text);
  const uint32_t last = skip(text, "-") ? read_port(text) : first;
  require(first <= last && skip(text, ":"));
  const uint32_t address = read_address(text);
  const uint32_t private_first = skip(text, ":") ? read_port(text) : first;
  require(private_first + last - first <= UINT16_MAX && (**text == 0 || skip(text, ",")));
  return (struct server){{address, public_address}, {private_first, first}, last - first + 1, protocol};
}

static bool overlap(const struct server* one, const struct server* other, enum end end) {
  return (one->protocol == 0 || other->protocol == 0 || one->protocol == other->protocol) &&
         one->address[end] == other->address[end] && one->first_port[end] < other->first_port[end] + other->ports &&
         other->first_port[end] < one->first_port[end] + one->ports;
}

void servers_open(const char* list, uint32_t public_address, uint32_t last_port) {
  for (; *list != 0; ++count) {
    if (count == sizeof servers / sizeof *servers) weir_refuse("the NAT can have at most 32 'servers'");
    const struct server added = servers[count] = read_server(&list, public_address);
    if (added.first_port[DESTINATION] + added.ports - 1 > last_port)
      weir_refuse("a port of the NAT's 'servers' lies in its pool, which is the last 'ports' ports; make that smaller");
    for (const struct server* other = servers; other != servers + count; ++other) {
      if (overlap(&added, other, SOURCE) || overlap(&added, other, DESTINATION))
        weir_refuse("two of the NAT's 'servers' have the same public port, or the same private one");
    }
  }
}

bool servers_translate(struct endpoint* endpoint, enum end end) {
  for (const struct server* server = servers; server != servers + count; ++server) {
    const uint32_t offset = ntohs(endpoint->port) - server->first_port[end];
    const bool has_protocol =
        server->protocol == 0 ? endpoint->protocol != IPPROTO_ICMP : endpoint->protocol == server->protocol;
    if (!has_protocol || endpoint->address != server->address[end] || offset >= server->ports) continue;
    endpoint->address = server->address[!end];
    endpoint->port = htons(server->first_port[!end] + offset);
    return true;
  }
  return false;
}
