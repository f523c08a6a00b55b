#include <fmt/format.h>
#include <fmt/ranges.h>

#include "net/grid_topology.hpp"

namespace weir {
namespace {

class Torus final : public GridTopology {
 public:
  using GridTopology::GridTopology;

  Plan plan(std::size_t ends) override {
    const std::size_t needed = (ends + *per_switch_ - 1) / *per_switch_;
    if (dimensions_->empty()) {
      grid_.dimensions.assign(3, {0, *wrap_});
      grid_.fit(needed);
    } else {
      read_sizes(ends);
    }
    Plan plan{.switches = grid_.places(), .links = {}};
    for (std::size_t end = 0; end < ends; ++end) plan.links.emplace_back(end, ends + end / *per_switch_);
    add_grid_links(plan, ends);
    return plan;
  }

 private:
  void read_sizes(std::size_t ends) {
    std::vector<std::uint32_t> sizes;
    for (const Value& size : *dimensions_) {
      try {
        grid_.dimensions.push_back({sizes.emplace_back(Quantity<std::uint32_t>::parse(size.text)), *wrap_});
      } catch (const InputError& error) {
        dimensions_.reject(error.what());
      }
    }
    if (grid_.places() == 0 || grid_.places() > WEIR_MAX_NODES)
      dimensions_.reject(fmt::format("it must make 1 to {} switches", WEIR_MAX_NODES));
    if (const std::size_t room = std::size_t{grid_.places()} * *per_switch_; room < ends)
      dimensions_.reject(fmt::format("{} has room for {} nodes, too few for {}", fmt::join(sizes, " x "), room, ends));
  }

  ListParam dimensions_{*this, "dimensions", ListParam::Of::texts,
                        "Switches along each, as in [4, 4, 2]; nearly a cube if empty"};
  Param<bool> wrap_{*this, "wrap", true, "If false, the ends of each line are not joined, which makes a mesh"};
  Param<std::uint32_t> per_switch_{*this, "nodes_per_switch", 1, "Nodes on each switch", {}, {{1, 1023}}};
};

const Registration<Torus> kTorus{"torus", "Switches in a torus or a mesh of any dimensions"};

}  // namespace
}  // namespace weir
