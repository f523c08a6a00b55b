#pragma once

#include "bus/bus.hpp"
#include "bus/foreign_target.hpp"
#include "cpu/cpu.hpp"

namespace weir {

// A node's `devices`: targets from plugins, which all its cores share. Build and fill it in the node's constructor.
class NodeDevices {
 public:
  explicit NodeDevices(Component& node) : node_(node) {}

  // For each core in order. The receiver is for whatever else of the node raises that core's external interrupt.
  std::function<void(bool)> add_core(Cpu& cpu, Bus& bus);

  // Once all else is on the buses. On a node that runs handlers, devices lie over a part of the buffers' addresses.
  enum class Cores { run_programs, run_handlers };
  void build(Cores cores);

 private:
  struct Core {
    Cpu* cpu;
    Bus* bus;
    bool other_request = false;
  };

  void check_name(const Value& name) const;
  void map(ForeignTarget& device, Cores cores);
  void update_interrupt(std::size_t core);

  Component& node_;
  ListParam names_{node_, "devices", ListParam::Of::texts,
                   "Names of TLM-2.0 targets from plugins, to map on its cores"};
  std::vector<Core> cores_;
  std::vector<Slot<ForeignTarget>> devices_;
};

}  // namespace weir
