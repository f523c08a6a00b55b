#pragma once
#pragma GCC system_header

#include <netinet/ip.h>

#define ICMP_MINLEN 8

// Types, by their names in Linux and then in BSD.
#define ICMP_ECHOREPLY 0
#define ICMP_DEST_UNREACH 3
#define ICMP_SOURCE_QUENCH 4
#define ICMP_REDIRECT 5
#define ICMP_ECHO 8
#define ICMP_TIME_EXCEEDED 11
#define ICMP_PARAMETERPROB 12
#define ICMP_TIMESTAMP 13
#define ICMP_TIMESTAMPREPLY 14
#define ICMP_UNREACH 3
#define ICMP_SOURCEQUENCH 4
#define ICMP_TIMXCEED 11
#define ICMP_PARAMPROB 12

// Codes, likewise.
#define ICMP_NET_UNREACH 0
#define ICMP_HOST_UNREACH 1
#define ICMP_PROT_UNREACH 2
#define ICMP_PORT_UNREACH 3
#define ICMP_FRAG_NEEDED 4
#define ICMP_PKT_FILTERED 13
#define ICMP_EXC_TTL 0
#define ICMP_EXC_FRAGTIME 1
#define ICMP_UNREACH_NET 0
#define ICMP_UNREACH_HOST 1
#define ICMP_UNREACH_PROTOCOL 2
#define ICMP_UNREACH_PORT 3
#define ICMP_UNREACH_NEEDFRAG 4
#define ICMP_TIMXCEED_INTRANS 0
#define ICMP_TIMXCEED_REASS 1

WEIR_BEGIN_WIRE

struct WEIR_WIRE icmphdr {
  uint8_t type;
  uint8_t code;
  uint16_t checksum;
  union {
    struct {
      uint16_t id, sequence;
    } echo;
    uint32_t gateway;
    struct {
      uint16_t reserved, mtu;
    } frag;
  } un;
};

struct WEIR_WIRE icmp {
  uint8_t icmp_type;
  uint8_t icmp_code;
  uint16_t icmp_cksum;
  union {
    uint8_t icmp_pptr;
    struct in_addr icmp_gwaddr;
    uint32_t icmp_void;
    struct {
      uint16_t icmp_id, icmp_seq;
    };
    struct {
      uint16_t icmp_pmvoid, icmp_nextmtu;
    };
  };
  union {
    struct ip icmp_ip;
    uint32_t icmp_mask;
    uint8_t icmp_data[1];
    struct {
      uint32_t icmp_otime, icmp_rtime, icmp_ttime;
    };
  };
};

WEIR_END_WIRE
