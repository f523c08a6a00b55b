#include "net/datelines.hpp"
#include "net/grid.hpp"
#include "support/models.hpp"

namespace weir::test {
namespace {

struct Network {
  Root root;
  Slot<Topology> topology;
  Topology::Plan plan;
  Graph graph;
  std::optional<Routes> routes;

  Network(const char* model, std::size_t ends, const Assignments& settings = {})
      : root(settings), topology(root, "topology", model), plan(topology->plan(ends)) {
    for (std::size_t node = 0; node < ends + plan.switches; ++node) graph.add_node(node >= ends, node < ends);
    for (const auto& [below, above] : plan.links) graph.add_link(below, above);
    routes.emplace(graph, Routes::Shape(&*topology, graph.switches()));
  }

  std::vector<NodeId> route(NodeId from, NodeId to) const {
    std::vector<NodeId> nodes;
    while (from != to && nodes.size() < 20) nodes.push_back(from = routes->next_hop(from, to).value());
    return nodes;
  }

  std::size_t datelines() const {
    std::size_t count = 0;
    for (const auto& ports : find_datelines(graph, *routes)) count += std::ranges::count(ports, true);
    return count;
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

TEST_CASE("A fat tree has the levels and the share of uplinks that are asked for") {
  // 16 leaves of 4 nodes have 2 uplinks each. Four pods have 2 switches each, below 4 at the top.
  const Network thin("fat_tree", 64, {{"topology.levels", "3"}, {"topology.oversubscription", "2"}});
  CHECK(thin.plan.switches == 16 + 8 + 4);
  CHECK(thin.route(0, 63).size() == 6);
  CHECK_THROWS_WITH(Network("fat_tree", 64, {{"topology.levels", "2"}, {"topology.fan_in", "4"}}),
                    Catch::Contains("hold 32 nodes, too few for 64"));
}

TEST_CASE("A torus is crossed one dimension at a time, the shorter way round") {
  const Network torus("torus", 20, {{"topology.dimensions", "5,4"}});
  CHECK(torus.route(0, 14) == std::vector<NodeId>{20, 24, 29, 34, 14});
  const Network mesh("torus", 20, {{"topology.dimensions", "5,4"}, {"topology.wrap", "false"}});
  CHECK(mesh.route(0, 4) == std::vector<NodeId>{20, 21, 22, 23, 24, 4});
}

TEST_CASE("A grid is fitted round its nodes") {
  using Sizes = std::array<std::uint32_t, 3>;
  const auto fitted = [](Sizes sizes, std::uint32_t nodes) {
    Grid grid{{{sizes[0]}, {sizes[1]}, {sizes[2]}}};
    return grid.fit(nodes) ? Sizes{grid.dimensions[0].size, grid.dimensions[1].size, grid.dimensions[2].size} : Sizes{};
  };
  CHECK(fitted({}, 1) == Sizes{1, 1, 1});
  CHECK(fitted({}, 2) == Sizes{2, 1, 1});
  CHECK(fitted({}, 7) == Sizes{2, 2, 2});
  CHECK(fitted({}, 1000) == Sizes{10, 10, 10});
  CHECK(fitted({27, 16, 0}, 10368) == Sizes{27, 16, 24});
  CHECK(fitted({0, 1, 1}, 50) == Sizes{50, 1, 1});
  CHECK(fitted({2, 2, 2}, 9) == Sizes{});
}

TEST_CASE("Every computed route through a grid is as short as a search finds") {
  const Network torus("torus", 72, {{"topology.dimensions", "4,3,6"}, {"topology.wrap", GENERATE("true", "false")}});
  REQUIRE(torus.routes->are_computed());
  unsigned wrong = 0;
  for (const NodeId from : torus.graph.switches()) {
    const std::vector<std::uint32_t> hops = torus.graph.distances({from});
    for (const NodeId to : torus.graph.switches()) wrong += torus.routes->hops(from, to) != hops[to];
  }
  CHECK(wrong == 0);
}

TEST_CASE("A dragonfly links every two groups once, and no minimal route has more than three hops") {
  const Network fly("dragonfly", 72);
  CHECK(fly.plan.switches == 9 * 4);
  CHECK(fly.plan.links.size() == 72 + 9 * 6 + 9 * 8 / 2);
  for (NodeId to = 0; to < 72; ++to) CHECK(fly.routes->hops(72, to) <= 3);
}

TEST_CASE("Each direction of a ring needs one dateline, and trees and meshes none") {
  CHECK(Network("torus", 25, {{"topology.dimensions", "5,5"}}).datelines() == 2 * 10);
  CHECK(Network("torus", 25, {{"topology.dimensions", "5,5"}, {"topology.wrap", "false"}}).datelines() == 0);
  CHECK(Network("fat_tree", 256).datelines() == 0);
}

TEST_CASE("No route passes through a node that does not forward") {
  Graph graph;
  for (const bool forwards : {false, true, false, true}) graph.add_node(forwards, true);
  graph.add_link(0, 1);
  graph.add_link(1, 2);
  graph.add_link(2, 3);
  CHECK(graph.distances({0}) == std::vector<std::uint32_t>{0, 1, 2, Graph::kFar});
}

}  // namespace weir::test
