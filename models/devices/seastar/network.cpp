#include "devices/seastar/network.hpp"

#include <fmt/format.h>

namespace weir::seastar {

std::vector<Network::Ends> Network::build(const Grid& grid, std::vector<Router*> routers) {
  grid_ = grid;
  while (routers.size() < grid.places()) {
    spares_.push_back(make<Router>(owner_.child(fmt::format("spare{}", routers.size())).recorded_by(nullptr)));
    routers.push_back(spares_.back().get());
  }
  for (std::uint32_t number = 0; number < routers.size(); ++number) routers[number]->place(grid_, links_, number);

  std::vector<Ends> ends;
  for (std::uint32_t number = 0; number < routers.size(); ++number) {
    for (unsigned up = 0; up < kLinkPorts; up += 2) {
      const std::optional<std::uint32_t> above = grid.neighbour(number, up);
      if (!above) continue;
      Router& one = *routers[number];
      Router& other = *routers[*above];
      ends.push_back({&one.connect(up, other), &other.connect(up + 1, one)});
    }
  }
  return ends;
}

}  // namespace weir::seastar
