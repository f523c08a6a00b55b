#pragma once

#include "base/random.hpp"
#include "net/packet.hpp"
#include "system/computer/processors.hpp"

namespace weir {

// What a device tree says of a computer, besides its cores and memory.
struct TreeFacts {
  std::string command_line;
  iss::AddressRange initramfs;
  Random entropy;
  // The `compatible` strings of its adapter, if it has one.
  std::vector<std::string> adapter;
  NodeId node;
};

// In the flat form that firmware and kernels read.
std::vector<std::uint8_t> make_device_tree(const Processors& processors, TreeFacts facts);

}  // namespace weir
