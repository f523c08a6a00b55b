#include "system/topology.hpp"

#include "support/models.hpp"
#include "system/graph.hpp"

namespace weir::test {
namespace {

struct Network {
  Topology::Plan plan;
  Graph graph;

  Network(const char* model, std::size_t ends) {
    Root root;
    plan = Slot<Topology>(root, "topology", model)->plan(ends);
    for (std::size_t node = 0; node < ends + plan.switches; ++node) graph.add_node(node >= ends);
    for (const auto& [below, above] : plan.links) graph.add_link(below, above);
    graph.compute_routes();
  }

  std::vector<NodeId> route(NodeId from, NodeId to) const {
    std::vector<NodeId> nodes;
    while (from != to && nodes.size() < 20) nodes.push_back(from = graph.next_hop(from, to).value());
    return nodes;
  }
};

}  // namespace

TEST_CASE("A tree has as few levels as its fan-in allows") {
  CHECK(Network("single", 100).plan.switches == 1);
  CHECK(Network("tree", 1).plan.switches == 1);
  CHECK(Network("tree", 8).plan.switches == 1);
  CHECK(Network("tree", 9).plan.switches == 3);
  const Network tree("tree", 128);
  CHECK(tree.plan.switches == 16 + 2 + 1);
  CHECK(tree.route(0, 7) == std::vector<NodeId>{128, 7});
  CHECK(tree.route(0, 127) == std::vector<NodeId>{128, 144, 146, 145, 143, 127});
}

TEST_CASE("A fat tree fits its switches and spreads destinations over its top") {
  const auto [ends, switches, tops, hops] =
      GENERATE(table<NodeId, std::size_t, std::size_t, std::size_t>({{128, 16 + 8, 8, 4}, {256, 32 + 32 + 64, 64, 6}}));
  const Network fat("fat_tree", ends);
  CHECK(fat.plan.switches == switches);
  for (std::size_t node = 0; node < ends + switches; ++node) CHECK(fat.graph.degree(node) <= 16);
  std::set<NodeId> used;
  for (NodeId to = ends / 2; to < ends; ++to) {
    const std::vector<NodeId> route = fat.route(0, to);
    REQUIRE(route.size() == hops);
    used.insert(route[hops / 2 - 1]);
  }
  CHECK(used.size() == tops);
}

TEST_CASE("No route passes through a node that does not forward") {
  Graph graph;
  for (const bool forwards : {false, true, false, true}) graph.add_node(forwards);
  graph.add_link(0, 1);
  graph.add_link(1, 2);
  graph.add_link(2, 3);
  CHECK(graph.first_unreachable(0) == NodeId{3});
}

}  // namespace weir::test
