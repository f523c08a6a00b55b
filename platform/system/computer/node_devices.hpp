#pragma once

#include <deque>

#include "bus/foreign_target.hpp"
#include "system/computer/core.hpp"

namespace weir {

// A node's `devices`: targets from plugins, which all its cores share. Build and fill it in the node's constructor.
class NodeDevices {
 public:
  NodeDevices(Component& node, std::deque<Core>& cores) : node_(node), cores_(cores) {}

  // Once all else is on the buses. On a node that runs handlers, devices lie over a part of the buffers' addresses.
  enum class Cores { run_programs, run_handlers };
  void build(Cores cores);

 private:
  void check_name(const Value& name) const;
  void map(ForeignTarget& device, Cores cores);

  Component& node_;
  std::deque<Core>& cores_;
  ListParam names_{node_, "devices", ListParam::Of::texts,
                   "Names of TLM-2.0 targets from plugins, to map on its cores"};
  std::vector<Slot<ForeignTarget>> devices_;
};

}  // namespace weir
