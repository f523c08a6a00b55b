#include <fmt/format.h>
#include <fmt/ranges.h>

#include "devices/seastar/network.hpp"
#include "system/computer/parts/seastar_node.hpp"
#include "system/router_topology.hpp"

namespace weir {
namespace {

class Mesh final : public RouterTopology {
 public:
  explicit Mesh(const Config& config) : RouterTopology(config) {
    if (!routing().follows_tables()) throw InputError(path() + ".routing: a SeaStar's routes are fixed");
    if (*switches != "switch") switches.reject("a mesh has no switches");
    if (!nodes->empty()) nodes.reject("a mesh joins every node that has a router");
  }

  void join(const std::vector<Slot<Node>>& members, Wiring& wiring) override {
    std::vector<seastar::Router*> routers;
    for (const Slot<Node>& member : members) {
      if (auto* node = dynamic_cast<SeaStarNode*>(&*member)) routers.push_back(&node->router());
    }
    if (routers.empty())
      throw InputError(
          "topology: a mesh joins nodes of the model 'seastar', and there are none; for switches, use 'torus'");
    std::ranges::copy(network_.build(grid_for(routers.size()), routers), std::back_inserter(wiring.links));
  }

  std::size_t heap_bytes_of_node() const override { return 384 << 10; }

 private:
  using Size = Param<std::uint32_t>;

  seastar::Grid grid_for(std::size_t count) const {
    const std::array sizes{&x_, &y_, &z_};
    seastar::Grid grid;
    const Size* blamed = &x_;
    for (unsigned dimension = 0; dimension < sizes.size(); ++dimension) {
      grid.size[dimension] = **sizes[dimension];
      grid.torus[dimension] = (*torus_).find("xyz"[dimension]) != std::string::npos;
      if (**sizes[dimension] > **blamed) blamed = sizes[dimension];
    }
    const bool fits = grid.fit(count);
    const std::string shape = fmt::format("{} has {} places", fmt::join(grid.size, " x "), grid.places());
    if (!fits) blamed->reject(fmt::format("{}, too few for {} nodes", shape, count));
    if (grid.places() > kMostPlaces) blamed->reject(fmt::format("{}, past the limit of {}", shape, kMostPlaces));
    return grid;
  }

  static constexpr std::uint64_t kMostPlaces = 40'000;
  static constexpr Range<std::uint32_t> kSizes{0, 32'768};

  Size x_{*this, "x", 0, "Places in x; 0 picks a size that makes the whole nearly a cube", {}, kSizes};
  Size y_{*this, "y", 0, "Places in y, or 0", {}, kSizes};
  Size z_{*this, "z", 0, "Places in z, or 0", {}, kSizes};
  // clang-format off
  Choice torus_{*this, "torus", "z", {"none", "x", "y", "z", "xy", "xz", "yz", "xyz"},
                       "The dimensions whose ends are joined", kPaper};
  // clang-format on
  seastar::Network network_{*this};
};

const Registration<Mesh> kMesh{"mesh", "SeaStar nodes in three dimensions, each a line or a ring"};

}  // namespace
}  // namespace weir
