#pragma once
#pragma GCC system_header

#include <linux/in6.h>

#define IPV6_MIN_MTU 1280

WEIR_BEGIN_WIRE

struct WEIR_WIRE ipv6hdr {
  __u8 priority : 4, version : 4;
  __u8 flow_lbl[3];
  __be16 payload_len;
  __u8 nexthdr;
  __u8 hop_limit;
  struct in6_addr saddr;
  struct in6_addr daddr;
};

struct WEIR_WIRE ipv6_opt_hdr {
  __u8 nexthdr;
  __u8 hdrlen;
};

struct WEIR_WIRE ipv6_rt_hdr {
  __u8 nexthdr;
  __u8 hdrlen;
  __u8 type;
  __u8 segments_left;
};

WEIR_END_WIRE
