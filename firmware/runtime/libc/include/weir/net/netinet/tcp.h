#pragma once
#pragma GCC system_header

#include <weir_wire.h>

typedef uint32_t tcp_seq;

#define TH_FIN 0x01
#define TH_SYN 0x02
#define TH_RST 0x04
#define TH_PUSH 0x08
#define TH_ACK 0x10
#define TH_URG 0x20

#define TCPOPT_EOL 0
#define TCPOPT_NOP 1
#define TCPOPT_MAXSEG 2
#define TCPOPT_WINDOW 3
#define TCPOPT_SACK_PERMITTED 4
#define TCPOPT_SACK 5
#define TCPOPT_TIMESTAMP 8
#define TCPOLEN_MAXSEG 4
#define TCPOLEN_WINDOW 3
#define TCPOLEN_SACK_PERMITTED 2
#define TCPOLEN_TIMESTAMP 10

WEIR_BEGIN_WIRE

struct WEIR_WIRE tcphdr {
  union {
    struct {
      uint16_t th_sport, th_dport;
      tcp_seq th_seq, th_ack;
      uint8_t th_x2 : 4, th_off : 4;
      uint8_t th_flags;
      uint16_t th_win, th_sum, th_urp;
    };
    struct {
      uint16_t source, dest;
      uint32_t seq, ack_seq;
      uint16_t res1 : 4, doff : 4, fin : 1, syn : 1, rst : 1, psh : 1, ack : 1, urg : 1, ece : 1, cwr : 1;
      uint16_t window, check, urg_ptr;
    };
    struct {
      uint8_t weir_before_flags[13];
      uint8_t : 6, res2 : 2;  // glibc's name for `ece` and `cwr`
    };
  };
};

union WEIR_WIRE tcp_word_hdr {
  struct tcphdr hdr;
  uint32_t words[5];
};

WEIR_END_WIRE

// This word and these flags are in the network's byte order.
#define tcp_flag_word(header) (((union tcp_word_hdr*)(header))->words[3])
#define TCP_FLAG_FIN 0x0100
#define TCP_FLAG_SYN 0x0200
#define TCP_FLAG_RST 0x0400
#define TCP_FLAG_PSH 0x0800
#define TCP_FLAG_ACK 0x1000
#define TCP_FLAG_URG 0x2000
#define TCP_FLAG_ECE 0x4000
#define TCP_FLAG_CWR 0x8000
