#include "flows.h"

#include <string.h>

enum {
  ETHERNET_BYTES = 14,
  VLAN_BYTES = 4,
  IPV4_BYTES = 20,
  PORT_BYTES = 4,
  TCP = 6,
  UDP = 17,
  MOST_PROBES = 64,
};

// As little-endian loads see them.
enum { TYPE_IPV4 = 0x0008, TYPE_VLAN = 0x0081, TYPE_OUTER_VLAN = 0xa888, FRAGMENT_OFFSET = 0xff1f };

struct flow_key {
  uint32_t source;
  uint32_t destination;
  uint32_t ports;
  uint32_t protocol;
};

static inline uint32_t load16(const uint8_t* at) {
  uint16_t value = 0;
  memcpy(&value, __builtin_assume_aligned(at, 2), sizeof value);
  return value;
}

static inline uint32_t load32(const uint8_t* at) { return load16(at) | load16(at + 2) << 16; }

static inline bool parse(const uint8_t* frame, uint32_t length, struct flow_key* key) {
  uint32_t at = ETHERNET_BYTES;
  for (;; at += VLAN_BYTES) {
    if (length < at + IPV4_BYTES) return false;
    const uint32_t type = load16(frame + at - 2);
    if (type == TYPE_IPV4) break;
    if (type != TYPE_VLAN && type != TYPE_OUTER_VLAN) return false;
  }
  const uint8_t* ip = frame + at;
  const uint32_t header_bytes = 4 * (ip[0] & 15U);
  if (ip[0] >> 4 != 4 || header_bytes < IPV4_BYTES) return false;
  *key = (struct flow_key){load32(ip + 12), load32(ip + 16), 0, ip[9]};

  // Only a first fragment has the ports.
  if ((key->protocol == TCP || key->protocol == UDP) && (load16(ip + 6) & FRAGMENT_OFFSET) == 0 &&
      length >= at + header_bytes + PORT_BYTES) {
    key->ports = load32(ip + header_bytes);
  }
  return true;
}

static inline uint32_t hash_of(const struct flow_key* key) {
  const uint32_t golden = 0x9e3779b1;
  uint32_t hash = key->source * golden;
  hash = (hash ^ hash >> 16 ^ key->destination) * golden;
  hash = (hash ^ hash >> 16 ^ key->ports ^ key->protocol) * golden;
  return hash / (UINT32_MAX / FLOW_SLOTS + 1);
}

// A slot is claimed once and never given up, so finding a known flow takes no lock.
static inline struct flow* find(struct flow_table* table, const struct flow_key* key) {
  const uint32_t ready = FLOW_READY | key->protocol;
  for (uint32_t slot = hash_of(key), probes = 0; probes < MOST_PROBES; slot = (slot + ++probes) % FLOW_SLOTS) {
    struct flow* flow = &table->slots[slot];
    unsigned state = atomic_load_explicit(&flow->state, memory_order_acquire);
    if (state == FLOW_FREE && atomic_compare_exchange_strong(&flow->state, &state, FLOW_CLAIMED)) {
      flow->source = key->source;
      flow->destination = key->destination;
      flow->ports = key->ports;
      atomic_store_explicit(&flow->state, ready, memory_order_release);
      return flow;
    }
    while (state == FLOW_CLAIMED) state = atomic_load_explicit(&flow->state, memory_order_acquire);
    if (state == ready && flow->source == key->source && flow->destination == key->destination &&
        flow->ports == key->ports) {
      return flow;
    }
  }
  return &table->untracked;
}

void flows_count(struct flow_table* table, const uint8_t* frame, uint32_t length) {
  struct flow_key key;
  struct flow* flow = parse(frame, length, &key) ? find(table, &key) : &table->other;
  weir_counter_add(&flow->frames, 1);
  weir_counter_add(&flow->bytes, length);
}
