#include <fmt/format.h>

#include "net/router.hpp"
#include "system/computer/presets.hpp"
#include "system/node.hpp"
#include "system/router_topology.hpp"

namespace weir {
namespace {

class Mesh final : public RouterTopology {
 public:
  explicit Mesh(const Config& config) : RouterTopology(config) {
    if (*switches != "switch") switches.reject("a mesh has no switches");
    if (!nodes->empty()) nodes.reject("a mesh joins every node that has a router");
  }

  bool joins(const Config& node) const override { return will_have_part(node, "seastar"); }

  Plan plan(std::size_t ends) override {
    if (ends == 0)
      throw InputError(
          "topology: a mesh joins nodes of the model 'seastar', and there are none; for switches, use 'torus'");
    fit(ends);
    Plan plan{.switches = grid_.places() - ends, .links = {}};
    add_grid_links(plan, 0);
    return plan;
  }

  const char* port_name(std::size_t from, std::size_t to) const override {
    constexpr std::array kNames{"x_up", "x_down", "y_up", "y_down", "z_up", "z_down"};
    const Grid::Step step = grid_.towards(from, to);
    return kNames.at(2 * step.dimension + (step.goes_up ? 0 : 1));
  }

  const Link& link() const override { return *link_; }
  const char* default_link_model() const override { return "seastar_link"; }
  std::size_t heap_bytes_of_node() const override { return 384 << 10; }

 private:
  using Size = Param<std::uint32_t>;

  void fit(std::size_t count) {
    const Size* blamed = &x_;
    for (const char* letter = "xyz"; const Size* size : {&x_, &y_, &z_}) {
      grid_.dimensions.push_back({**size, (*torus_).find(*letter++) != std::string::npos});
      if (**size > **blamed) blamed = size;
    }
    const bool fits = grid_.fit(count);
    const std::vector<Grid::Dimension>& sizes = grid_.dimensions;
    const std::string shape = fmt::format("{} x {} x {} has {} places", sizes[0].size, sizes[1].size, sizes[2].size,
                                          std::uint64_t{sizes[0].size} * sizes[1].size * sizes[2].size);
    if (!fits) blamed->reject(fmt::format("{}, too few for {} nodes", shape, count));
    if (grid_.places() > kMostPlaces) blamed->reject(fmt::format("{}, past the limit of {}", shape, kMostPlaces));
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
  Slot<Link> link_{*this, "link", default_link_model(), kPaper};
};

class RouterNode final : public Node {
 public:
  using Node::Node;

  std::size_t port_limit() const override { return Router::kMostLinks; }
  Port& add_port(const char* name) override { return router_.add_port(name); }
  bool forwards() const override { return true; }
  bool takes_packets() const override { return false; }
  void attach(const Attachment& network, Fabric& fabric) override { router_.attach(network, fabric, nullptr); }

 private:
  Router router_{*this, "seastar_router"};
};

const Registration<Mesh> kMesh{"mesh", "SeaStar nodes in three dimensions, each a line or a ring"};
const Registration<RouterNode> kRouterNode{"router",
                                           "A SeaStar's router alone, as at a place of a mesh that has no node"};

}  // namespace
}  // namespace weir
