#include "icmp.h"

#include <netinet/ip_icmp.h>

#include "bindings.h"

static struct icmphdr* header_of(const struct packet* packet) {
  return packet->transport_bytes >= sizeof(struct icmphdr) ? (struct icmphdr*)packet->ports : NULL;
}

static bool has_type(const struct packet* packet, uint8_t type) {
  return packet->ip->protocol == IPPROTO_ICMP && header_of(packet) != NULL && header_of(packet)->type == type;
}

bool icmp_is_echo(const struct packet* packet, enum end end) {
  return (ntohs(packet->ip->frag_off) & IP_OFFMASK) != 0 ||
         has_type(packet, end == SOURCE ? ICMP_ECHO : ICMP_ECHOREPLY);
}

// The quoted packet went the other way, so it is its other end that changes.
bool icmp_translate_error(const struct packet* packet, enum end end) {
  if (!has_type(packet, ICMP_DEST_UNREACH) && !has_type(packet, ICMP_TIME_EXCEEDED) &&
      !has_type(packet, ICMP_PARAMETERPROB))
    return false;
  struct icmphdr* header = header_of(packet);
  const uint32_t bytes = packet->transport_bytes - sizeof *header;
  const enum end quoted_end = end == SOURCE ? DESTINATION : SOURCE;
  struct packet quoted;
  if (packet->is_fragment || bytes < sizeof(struct iphdr) || !packet_parse_ip(&quoted, header + 1, bytes)) return false;
  if (quoted.ports == NULL || !(packet_has_ports(&quoted) || icmp_is_echo(&quoted, quoted_end))) return false;
  struct endpoint endpoint = packet_endpoint(&quoted, quoted_end);
  if (!bindings_peek(&endpoint, end)) return false;

  const uint32_t old_sum = packet_sum(quoted.ip, bytes);
  packet_rewrite(&quoted, quoted_end, endpoint, false);
  packet_adjust(&header->checksum, old_sum, packet_sum(quoted.ip, bytes));
  packet_rewrite(&(struct packet){.ip = packet->ip}, end, endpoint, false);
  return true;
}

bool icmp_make_reply(const struct packet* packet) {
  if (!has_type(packet, ICMP_ECHO) || packet->is_fragment) return false;
  struct iphdr* ip = packet->ip;
  const uint32_t asker = ip->saddr;
  ip->saddr = ip->daddr;
  ip->daddr = asker;
  header_of(packet)->type = ICMP_ECHOREPLY;
  packet_adjust(&header_of(packet)->checksum, htons(ICMP_ECHO << 8), htons(ICMP_ECHOREPLY << 8));
  return true;
}
