#pragma once
#pragma GCC system_header

#include <netinet/in.h>

WEIR_BEGIN_WIRE

struct WEIR_WIRE ip6_hdr {
  union {
    struct {
      uint32_t ip6_un1_flow;  // the version, the class and the flow label
      uint16_t ip6_un1_plen;
      uint8_t ip6_un1_nxt;
      uint8_t ip6_un1_hlim;
    } ip6_un1;
    uint8_t ip6_un2_vfc;
  } ip6_ctlun;
  struct in6_addr ip6_src;
  struct in6_addr ip6_dst;
};

struct WEIR_WIRE ip6_ext {
  uint8_t ip6e_nxt;
  uint8_t ip6e_len;
};

struct WEIR_WIRE ip6_hbh {
  uint8_t ip6h_nxt;
  uint8_t ip6h_len;
};

struct WEIR_WIRE ip6_dest {
  uint8_t ip6d_nxt;
  uint8_t ip6d_len;
};

struct WEIR_WIRE ip6_rthdr {
  uint8_t ip6r_nxt;
  uint8_t ip6r_len;
  uint8_t ip6r_type;
  uint8_t ip6r_segleft;
};

struct WEIR_WIRE ip6_frag {
  uint8_t ip6f_nxt;
  uint8_t ip6f_reserved;
  uint16_t ip6f_offlg;
  uint32_t ip6f_ident;
};

WEIR_END_WIRE

#define ip6_vfc ip6_ctlun.ip6_un2_vfc
#define ip6_flow ip6_ctlun.ip6_un1.ip6_un1_flow
#define ip6_plen ip6_ctlun.ip6_un1.ip6_un1_plen
#define ip6_nxt ip6_ctlun.ip6_un1.ip6_un1_nxt
#define ip6_hlim ip6_ctlun.ip6_un1.ip6_un1_hlim
#define ip6_hops ip6_hlim

// In the network's byte order.
#define IP6F_OFF_MASK 0xf8ff
#define IP6F_RESERVED_MASK 0x0600
#define IP6F_MORE_FRAG 0x0100
