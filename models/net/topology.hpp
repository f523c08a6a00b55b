#pragma once

#include <optional>

#include "base/random.hpp"
#include "net/routing.hpp"

namespace weir {

// Joins a system's other nodes, its ends, through a group of switches whose number it decides.
class Topology : public Component {
 public:
  static constexpr const char* kKind = "topology";
  using Component::Component;

  // Ends are numbered from 0, and the switches follow them.
  struct Plan {
    std::size_t switches = 0;
    std::vector<std::pair<std::size_t, std::size_t>> links;
  };

  // Called once, before the others. It may reject a parameter that does not suit that many ends.
  virtual Plan plan(std::size_t ends) = 0;

  // In the next three, switches are numbered from 0.

  // The neighbour of `from` that leads to another switch, or nothing to leave that to a search for shortest paths.
  // Use `spread`, which is the same all along a route, to choose between equal ways.
  virtual std::optional<std::size_t> next_switch(std::size_t /*from*/, std::size_t /*to*/,
                                                 std::size_t /*spread*/) const {
    return {};
  }
  // If next_switch() always answers, a topology may also name the links that break the cycles of its routes, by
  // answering for every two neighbours. A large network then starts at once, since no table is made or searched.
  virtual std::optional<bool> is_dateline(std::size_t /*from*/, std::size_t /*to*/) const { return {}; }
  // A switch to go through, if adaptive routing may take a longer way in this topology.
  virtual std::optional<std::size_t> detour(std::size_t /*from*/, std::size_t /*to*/, Random& /*random*/) const {
    return {};
  }

  virtual bool has_switches() const { return true; }
  Routing& routing() const { return *routing_; }

  Param<std::string> switches{*this, "switches", "switch", "The entry of `nodes` that describes the switches"};
  ListParam nodes{*this, "nodes", ListParam::Of::texts,
                  "Globs of the nodes to join, in order; all the others if empty"};

 private:
  Slot<Routing> routing_ = Slot<Routing>::chosen_by(*this, "routing", "minimal");
};

}  // namespace weir
