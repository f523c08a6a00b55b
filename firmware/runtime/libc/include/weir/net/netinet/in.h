#pragma once
#pragma GCC system_header

#include <sys/socket.h>
#include <weir_wire.h>

typedef uint32_t in_addr_t;
typedef uint16_t in_port_t;

// They are constant for a constant, so they can stand in a `case`.
#ifndef htons
#define htons(value) __builtin_bswap16(value)
#define ntohs(value) __builtin_bswap16(value)
#define htonl(value) ((uint32_t)__builtin_bswap32(value))
#define ntohl(value) ((uint32_t)__builtin_bswap32(value))
#endif

#define IPPROTO_IP 0
#define IPPROTO_HOPOPTS 0
#define IPPROTO_ICMP 1
#define IPPROTO_IGMP 2
#define IPPROTO_IPIP 4
#define IPPROTO_TCP 6
#define IPPROTO_UDP 17
#define IPPROTO_DCCP 33
#define IPPROTO_IPV6 41
#define IPPROTO_ROUTING 43
#define IPPROTO_FRAGMENT 44
#define IPPROTO_RSVP 46
#define IPPROTO_GRE 47
#define IPPROTO_ESP 50
#define IPPROTO_AH 51
#define IPPROTO_ICMPV6 58
#define IPPROTO_NONE 59
#define IPPROTO_DSTOPTS 60
#define IPPROTO_PIM 103
#define IPPROTO_SCTP 132
#define IPPROTO_MH 135
#define IPPROTO_UDPLITE 136
#define IPPROTO_MPLS 137
#define IPPROTO_RAW 255

#define INET_ADDRSTRLEN 16
#define INET6_ADDRSTRLEN 46

// In the host's byte order.
#define INADDR_ANY ((in_addr_t)0)
#define INADDR_LOOPBACK ((in_addr_t)0x7f000001)
#define INADDR_BROADCAST ((in_addr_t)0xffffffff)
#define INADDR_NONE ((in_addr_t)0xffffffff)
#define IN_MULTICAST(address) ((in_addr_t)(address) >> 28 == 0xe)

WEIR_BEGIN_WIRE

struct WEIR_WIRE in_addr {
  in_addr_t s_addr;
};

struct WEIR_WIRE in6_addr {
  union {
    uint8_t u6_addr8[16];
    uint16_t u6_addr16[8];
    uint32_t u6_addr32[4];
  } in6_u;
};

WEIR_END_WIRE

#define s6_addr in6_u.u6_addr8
#define s6_addr16 in6_u.u6_addr16
#define s6_addr32 in6_u.u6_addr32

// clang-format off
#define IN6ADDR_ANY_INIT {{{0}}}
#define IN6ADDR_LOOPBACK_INIT {{{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1}}}
// clang-format on

#define WEIR_IN6_IS(address, third, fourth) \
  ((address)->s6_addr32[0] == 0 && (address)->s6_addr32[1] == 0 && (address)->s6_addr32[2] == htonl(third) && (fourth))
#define IN6_IS_ADDR_UNSPECIFIED(address) WEIR_IN6_IS(address, 0, (address)->s6_addr32[3] == 0)
#define IN6_IS_ADDR_LOOPBACK(address) WEIR_IN6_IS(address, 0, (address)->s6_addr32[3] == htonl(1))
#define IN6_IS_ADDR_V4MAPPED(address) WEIR_IN6_IS(address, 0xffff, 1)
#define IN6_IS_ADDR_MULTICAST(address) ((address)->s6_addr[0] == 0xff)
#define IN6_IS_ADDR_LINKLOCAL(address) ((address)->s6_addr[0] == 0xfe && ((address)->s6_addr[1] & 0xc0) == 0x80)
#define IN6_ARE_ADDR_EQUAL(one, other) (__builtin_memcmp(one, other, sizeof(struct in6_addr)) == 0)
