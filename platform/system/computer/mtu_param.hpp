#pragma once

#include <weir/abi/packet.h>

#include "base/param.hpp"

namespace weir {

// The `mtu` of a node that has a say in it.
class MtuParam : public Param<Bytes> {
 public:
  explicit MtuParam(Component& owner)
      : Param(owner, "mtu", 512_B,
              "Largest payload of a packet, in the whole network; unless set, it grows to hold a source's frames",
              kPaper, {{{WEIR_MIN_MTU}, {WEIR_MAX_MTU}}}) {}
};

}  // namespace weir
