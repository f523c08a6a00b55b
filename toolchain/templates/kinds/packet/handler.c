// Runs on the switch for each IPv4 frame, and does what a router would: it counts down the time to live, and drops the
// frames that have none left. The rule in system.yaml binds it, so senders know nothing of it.
#include <arpa/inet.h>
#include <linux/if_ether.h>
#include <linux/ip.h>

#include <weir/handler.h>

WEIR_PACKET_HANDLER(hop, uint8_t* frame, uint32_t length) {
  if (length < ETH_HLEN + sizeof(struct iphdr)) return;  // returning drops the frame
  struct iphdr* ip = (struct iphdr*)(frame + ETH_HLEN);
  if (ip->ttl <= 1) {
    weir_metric("expired", 1);
    return;
  }
  ip->ttl--;
  // The checksum moves by as much the other way (RFC 1624).
  const uint32_t sum = ntohs(ip->check) + 0x100;
  ip->check = htons(sum + (sum >= 0xffff));
  weir_forward(frame, length);
}
