// The host that a request names, in its Host field or in its target (RFC 3986, section 3.2.2).
#include "http.h"

static bool is_host_text(struct span text, const char* punctuation) {
  for (const char* c = text.begin; c < text.end; c++) {
    const bool is_escape = *c == '%' && text.end - c > 2 && hex_value(c[1]) >= 0 && hex_value(c[2]) >= 0;
    if (!is_escape && !is_alphanumeric_or(*c, punctuation)) return false;
  }
  return true;
}

bool http_parse_host(struct span authority, struct span* host) {
  host->begin = authority.begin;
  if (take_character(&authority, '[')) {
    const struct span address = take_until(&authority, ']');
    if (span_bytes(address) == 0 || !is_host_text(address, ":.") || !take_character(&authority, ']')) return false;
  } else if (!is_host_text(take_until(&authority, ':'), ".-_~!$&'()*+,;=")) {
    return false;
  }
  host->end = authority.begin;
  uint64_t port;
  if (take_character(&authority, ':')) take_number(&authority, &port);
  return span_bytes(authority) == 0;
}

static bool take_loopback_address(struct span* rest) {
  if (!take_prefix(rest, LITERAL("127"))) return false;
  for (int part = 0; part < 3; part++) {
    uint64_t number;
    if (!take_character(rest, '.') || !take_number(rest, &number) || number > UINT8_MAX) return false;
  }
  return true;
}

bool http_is_loopback(struct span host) {
  if (take_character(&host, '[')) {
    if (span_is(host, "::1]") || span_is(host, "0:0:0:0:0:0:0:1]") || span_is(host, "::ffff:7f00:1]")) return true;
    return take_prefix(&host, LITERAL("::ffff:")) && take_loopback_address(&host) && span_is(host, "]");
  }
  struct span rest = host;
  if (take_loopback_address(&rest) && span_bytes(rest) == 0) return true;
  // No one else can own a name whose last label is `localhost` (RFC 6761).
  struct span label;
  do {
    label = take_until(&host, '.');
  } while (take_character(&host, '.') && span_bytes(host) > 0);
  return span_is(label, "localhost");
}
