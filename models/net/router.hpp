#pragma once

#include "net/fabric.hpp"

namespace weir {

// A switch inside a node: the block `router`, which has the ports, and the block `crossbar`.
class Router final : public Component {
 public:
  static constexpr std::size_t kMostLinks = 8;

  // Build it in the constructor of `node`.
  Router(Component& node, const char* default_crossbar);

  // Without a name, it is called by its number.
  Port& add_port(const char* name);
  Crossbar& crossbar() const { return *crossbar_; }
  // Once it has all its links. Packets for the node itself go to `own`, if it has one, and take no time to get there.
  void attach(const Attachment& network, Fabric& fabric, Port* own);

 private:
  std::uint64_t sum_over_links(std::uint64_t (Port::*figure)() const) const;

  Slot<Crossbar> crossbar_;
  std::size_t links_ = 0;
  Counter hops_{*this, "hops", "Packets sent on links", [this] { return sum_over_links(&Port::packets); }};
  Counter corrupted_{*this, "corrupted", "Packets in which a fault changed a byte",
                     [this] { return sum_over_links(&Port::corrupted); }};
};

}  // namespace weir
