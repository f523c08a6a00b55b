#pragma once
#pragma GCC system_header

#include <netinet/in.h>

#define IPVERSION 4
#define IP_MAXPACKET 65535
#define MAXTTL 255
#define IPDEFTTL 64
#define MAX_IPOPTLEN 40

// In the host's byte order.
#define IP_RF 0x8000
#define IP_DF 0x4000
#define IP_MF 0x2000
#define IP_OFFMASK 0x1fff

#define IPTOS_ECN_MASK 0x03
#define IPTOS_ECN_NOT_ECT 0x00
#define IPTOS_ECN_ECT1 0x01
#define IPTOS_ECN_ECT0 0x02
#define IPTOS_ECN_CE 0x03
#define IPTOS_DSCP_MASK 0xfc
#define IPTOS_DSCP_EF 0xb8
#define IPTOS_TOS_MASK 0x1e
#define IPTOS_PREC_MASK 0xe0
#define IPTOS_LOWDELAY 0x10
#define IPTOS_THROUGHPUT 0x08
#define IPTOS_RELIABILITY 0x04
#define IPTOS_ECN(tos) (IPTOS_ECN_MASK & (tos))
#define IPTOS_DSCP(tos) (IPTOS_DSCP_MASK & (tos))
#define IPTOS_TOS(tos) (IPTOS_TOS_MASK & (tos))
#define IPTOS_PREC(tos) (IPTOS_PREC_MASK & (tos))

#define IPOPT_END 0
#define IPOPT_EOL 0
#define IPOPT_NOOP 1
#define IPOPT_NOP 1
#define IPOPT_RR 7
#define IPOPT_TS 68
#define IPOPT_LSRR 131
#define IPOPT_SSRR 137
#define IPOPT_RA 148

WEIR_BEGIN_WIRE

struct WEIR_WIRE iphdr {
  uint8_t ihl : 4, version : 4;
  uint8_t tos;
  uint16_t tot_len;
  uint16_t id;
  uint16_t frag_off;
  uint8_t ttl;
  uint8_t protocol;
  uint16_t check;
  uint32_t saddr;
  uint32_t daddr;
};

struct WEIR_WIRE ip {
  uint8_t ip_hl : 4, ip_v : 4;
  uint8_t ip_tos;
  uint16_t ip_len;
  uint16_t ip_id;
  uint16_t ip_off;
  uint8_t ip_ttl;
  uint8_t ip_p;
  uint16_t ip_sum;
  struct in_addr ip_src;
  struct in_addr ip_dst;
};

WEIR_END_WIRE
