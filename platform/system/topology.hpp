#pragma once

#include "base/param.hpp"

namespace weir {

// Joins a system's other nodes through a group of switches, whose number it decides.
class Topology : public Component {
 public:
  static constexpr const char* kKind = "topology";
  using Component::Component;

  // Ends are numbered from 0, and the switches follow them.
  struct Plan {
    std::size_t switches = 0;
    std::vector<std::pair<std::size_t, std::size_t>> links;
  };

  virtual Plan plan(std::size_t ends) const = 0;

  Param<std::string> switches{*this, "switches", "switch", "The entry of `nodes` that describes the switches"};
  ListParam nodes{*this, "nodes", ListParam::Of::texts,
                  "Globs of the nodes to join, in order; all the others if empty"};
};

}  // namespace weir
