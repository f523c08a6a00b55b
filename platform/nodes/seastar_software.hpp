#pragma once

#include <weir/abi/seastar.h>

#include "nodes/processors.hpp"

namespace weir {

struct SeaStarShape {
  std::array<std::uint16_t, 3> extent;
  std::uint16_t wraps;  // a bit for each dimension that is a ring
};

// What a SeaStar node's host runs: one program, in machine mode.
class SeaStarSoftware {
 public:
  struct Start {
    std::uint64_t entry;
    std::uint32_t boot_record;
  };

  SeaStarSoftware(Component& node, Processors& host) : node_(node), host_(host) {}

  bool empty() const { return program_.empty(); }
  Start load(Environment& environment, Processors& host, const weir_seastar_boot& nic, const SeaStarShape& shape);
  void stop(bool for_good);

 private:
  Component& node_;
  Processors& host_;
  Environment* environment_ = nullptr;
  PathParam program_{node_, "program", "", "The ELF file to run; without one, the node stays off"};
};

}  // namespace weir
