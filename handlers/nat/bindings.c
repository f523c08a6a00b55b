#include "bindings.h"

#include <stdlib.h>

#include <weir/handler.h>

#include "servers.h"

// A binding's place in the array decides its public address and port. One that has expired stays in the table until
// its port is needed, so an endpoint that comes back mostly gets the same one.
struct binding {
  struct endpoint private;
  uint64_t expires_ns;
  struct binding* next_in_bucket;
  struct binding* next_expired;
  bool is_live;
  bool is_queued;  // among the expired, though it may have come back to life since
};

static struct pool pool;
static struct binding* bindings;

static struct weir_mutex lock;  // guards the bindings and all that follows
static uint32_t used;
static struct binding* buckets[1 << 14];
static struct binding* oldest_expired;
static struct binding* newest_expired;

void bindings_open(struct pool wanted) {
  pool = wanted;
  if (pool.ports - 1 >= UINT16_MAX || pool.addresses - 1 >= 256 || pool.first_address > -pool.addresses)
    weir_refuse("the NAT needs 1 to 65535 ports, on 1 to 256 addresses that do not pass 255.255.255.255");
  bindings = malloc(pool.addresses * pool.ports * sizeof *bindings);
  if (bindings == NULL) weir_refuse("the NAT's table does not fit; give it fewer addresses, or its node more memory");
  weir_metric("bindings", 0);
  weir_metric("expired_bindings", 0);
}

uint32_t bindings_first_address(void) { return htonl(pool.first_address); }

// A packet only moves the deadline, which is cheaper than moving the timer. So the timer may come too early.
WEIR_TIMER_HANDLER(nat_expire, uint32_t index) {
  struct binding* binding = &bindings[index];
  weir_lock(&lock);
  const uint64_t now = weir_now();
  if (now < binding->expires_ns) {
    weir_timer_start(nat_expire, index, binding->expires_ns - now);
  } else {
    binding->is_live = false;
    if (!binding->is_queued) {
      *(oldest_expired == NULL ? &oldest_expired : &newest_expired->next_expired) = binding;
      newest_expired = binding;
      binding->next_expired = NULL;
      binding->is_queued = true;
    }
    weir_metric("expired_bindings", 1);
  }
  weir_unlock(&lock);
}

static void refresh(struct binding* binding) {
  const uint64_t life_ns =
      (binding->private.protocol == IPPROTO_TCP ? pool.tcp_seconds : pool.udp_seconds) * 1000000000ULL;
  binding->expires_ns = weir_now() + life_ns;
  if (binding->is_live) return;
  binding->is_live = true;
  weir_timer_start(nat_expire, binding - bindings, life_ns);
  weir_metric("bindings", 1);
}

// The pointer to that endpoint's binding, or the null one at the end of its bucket.
static struct binding** link_to(struct endpoint private) {
  struct binding** link =
      &buckets[((private.address >> 16) + private.address + 0x10003U * private.port) * 0x9e3779b1U >> 18];
  for (; *link != NULL; link = &(*link)->next_in_bucket) {
    const struct endpoint* other = &(*link)->private;
    if (other->address == private.address && other->port == private.port && other->protocol == private.protocol) break;
  }
  return link;
}

// First the unused ports of the address in use, then those that expired longest ago, and then another address.
static struct binding* take_port(void) {
  while (used % pool.ports == 0 && oldest_expired != NULL) {
    struct binding* binding = oldest_expired;
    oldest_expired = binding->next_expired;
    binding->is_queued = false;
    if (binding->is_live) continue;
    *link_to(binding->private) = binding->next_in_bucket;
    return binding;
  }
  return used < pool.addresses * pool.ports ? &bindings[used++] : NULL;
}

static void make_public(struct endpoint* endpoint, const struct binding* binding) {
  const uint32_t index = binding - bindings;
  endpoint->address = htonl(pool.first_address + index / pool.ports);
  endpoint->port = htons(UINT16_MAX - index % pool.ports);
}

bool bindings_to_public(struct endpoint* endpoint) {
  if (servers_translate(endpoint, SOURCE)) return true;
  weir_lock(&lock);
  struct binding* binding = *link_to(*endpoint);
  if (binding == NULL && (binding = take_port()) != NULL) {
    *binding = (struct binding){.private = *endpoint};
    *link_to(*endpoint) = binding;
  }
  if (binding != NULL) refresh(binding);
  weir_unlock(&lock);
  if (binding != NULL) make_public(endpoint, binding);
  return binding != NULL;
}

static bool find_private(struct endpoint* endpoint, bool refreshes) {
  if (servers_translate(endpoint, DESTINATION)) return true;
  const uint32_t address = ntohl(endpoint->address) - pool.first_address;
  const uint32_t port = UINT16_MAX - ntohs(endpoint->port);
  if (address >= pool.addresses || port >= pool.ports) return false;
  const uint32_t index = address * pool.ports + port;
  struct binding* binding = &bindings[index];
  weir_lock(&lock);
  const bool is_bound = index < used && binding->is_live && binding->private.protocol == endpoint->protocol;
  if (is_bound) {
    *endpoint = binding->private;
    if (refreshes) refresh(binding);
  }
  weir_unlock(&lock);
  return is_bound;
}

// Anyone can send to a UDP port, so only the inside keeps that open.
bool bindings_to_private(struct endpoint* endpoint) {
  return find_private(endpoint, endpoint->protocol == IPPROTO_TCP);
}

bool bindings_peek(struct endpoint* endpoint, enum end end) {
  if (end == DESTINATION) return find_private(endpoint, false);
  if (servers_translate(endpoint, SOURCE)) return true;
  weir_lock(&lock);
  const struct binding* binding = *link_to(*endpoint);
  const bool is_bound = binding != NULL && binding->is_live;
  weir_unlock(&lock);
  if (is_bound) make_public(endpoint, binding);
  return is_bound;
}
