#pragma once

#include <weir/abi/active.h>
#include <weir/abi/packet.h>

#include "base/param.hpp"

namespace weir {

// The `mtu` of a node that has a say in it.
class MtuParam : public Param<Bytes> {
 public:
  explicit MtuParam(Component& owner)
      : Param(owner, "mtu", 512_B, "Largest payload of a packet, in the whole network", kPaper,
              {{{WEIR_MIN_MTU}, {WEIR_MAX_MTU}}}) {
    if (bytes() % WEIR_BUFFER_LINE != 0) reject("must be a multiple of 32 bytes, a data buffer's line");
  }

  std::uint32_t bytes() const { return static_cast<std::uint32_t>((**this).count); }
};

}  // namespace weir
