#include "system/topology.hpp"

#include "base/registry.hpp"

namespace weir {
namespace {

// Builds level by level. The switches at the top of a subtree stand side by side, and each has `uplinks` parents.
// Up to `fan_in` subtrees join at each level, or `top_fan_in` at the last.
Topology::Plan build_levels(std::size_t ends, std::size_t fan_in, std::size_t uplinks, std::size_t top_fan_in) {
  Topology::Plan plan;
  std::vector<std::vector<std::size_t>> subtrees;
  for (std::size_t end = 0; end < ends; ++end) subtrees.push_back({end});
  for (std::size_t parents = 1; plan.switches == 0 || subtrees.size() > 1; parents = uplinks) {
    const std::size_t group = subtrees.size() <= top_fan_in ? top_fan_in : fan_in;
    std::vector<std::vector<std::size_t>> joined;
    for (std::size_t first = 0; first < subtrees.size(); first += group) {
      std::vector<std::size_t>& top = joined.emplace_back();
      for (std::size_t i = 0; i < subtrees[first].size() * parents; ++i) {
        top.push_back(ends + plan.switches++);
        for (std::size_t below = first; below < std::min(first + group, subtrees.size()); ++below) {
          plan.links.emplace_back(subtrees[below][i / parents], top.back());
        }
      }
    }
    subtrees = std::move(joined);
  }
  return plan;
}

class SingleSwitch final : public Topology {
 public:
  using Topology::Topology;
  Plan plan(std::size_t ends) const override { return build_levels(ends, ends, 1, ends); }
};

class Tree final : public Topology {
 public:
  using Topology::Topology;
  Plan plan(std::size_t ends) const override { return build_levels(ends, *fan_in_, 1, *fan_in_); }

 private:
  Param<std::uint32_t> fan_in_{*this, "fan_in", 8, "Links that go down from each switch", kPaper, {{2, 1023}}};
};

class FatTree final : public Topology {
 public:
  using Topology::Topology;
  Plan plan(std::size_t ends) const override {
    return build_levels(ends, *fan_in_, *fan_in_, 2 * std::size_t{*fan_in_});
  }

 private:
  Param<std::uint32_t> fan_in_{*this, "fan_in", 8, "Links that go down, and up, from each switch", kPaper, {{2, 512}}};
};

const Registration<SingleSwitch> kSingleSwitch{"single", "Every node on one switch"};
const Registration<Tree> kTree{"tree", "A tree whose leaves are numbered first and whose root is last"};
const Registration<FatTree> kFatTree{"fat_tree", "A tree with as many links up as down at every level"};

}  // namespace
}  // namespace weir
