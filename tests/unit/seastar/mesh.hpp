#pragma once

#include <fmt/format.h>

#include "net/grid_topology.hpp"
#include "net/router.hpp"
#include "support/bench.hpp"

namespace weir::seastar {

// Joins routers in a grid with SeaStars' links. A port is named after the node that it leads to, as in `to3`.
class TestMesh final : public GridTopology {
 public:
  TestMesh(Component& root, Grid grid) : GridTopology(root.child("topology")) {
    grid_ = std::move(grid);
    for (std::uint32_t place = 0; place < grid_.places(); ++place) ids.push_back(fabric_.add_node(true, true));
  }

  // Of each place, the router and the endpoint behind it.
  void join(const std::vector<std::pair<Router*, Endpoint*>>& nodes) {
    const auto port = [&](NodeId from, NodeId to) -> Port& {
      return nodes[from].first->add_port(fmt::format("to{}", to).c_str());
    };
    for (const auto& [one, other] : plan(0).links)
      fabric_.connect(one, port(one, other), other, port(other, one), *link_);
    fabric_.prepare(Routes::Shape(this, ids));
    for (const NodeId id : ids) {
      nodes[id].first->attach({id, 512, &names_}, fabric_, &nodes[id].second->port());
      nodes[id].second->attach({id, 512, &names_});
    }
  }

  std::vector<NodeId> ids;

 private:
  Plan plan(std::size_t /*ends*/) override {
    Plan plan;
    add_grid_links(plan, 0);
    return plan;
  }

  Slot<Link> link_{*this, "link", "seastar_link"};
  Fabric fabric_{1us};
  std::vector<std::string> names_;
};

}  // namespace weir::seastar
