#pragma once
#pragma GCC system_header

#include <weir_wire.h>

struct WEIR_WIRE udphdr {
  union {
    struct {
      uint16_t uh_sport, uh_dport, uh_ulen, uh_sum;
    };
    struct {
      uint16_t source, dest, len, check;
    };
  };
};
