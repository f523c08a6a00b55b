#include "devices/seastar/grid.hpp"

#include <algorithm>

namespace weir::seastar {

bool Grid::fit(std::uint32_t nodes) {
  const Place given = size;
  const auto last = [&](unsigned dimension) { return given[dimension] != 0 ? given[dimension] : nodes; };
  const auto needed = [&](std::uint64_t others) { return (nodes + others - 1) / others; };
  // By the sum of the sizes, which is the longest route, and then by the places.
  std::optional<std::array<std::uint64_t, 2>> best;
  for (std::uint64_t z = std::max<std::uint16_t>(given[2], 1); z <= last(2); ++z) {
    for (std::uint64_t y = std::max<std::uint16_t>(given[1], 1); y <= last(1); ++y) {
      const std::uint64_t x = given[0] != 0 ? given[0] : needed(y * z);
      const std::array cost{x + y + z, x * y * z};
      if (cost[1] >= nodes && x <= UINT16_MAX && (!best || cost < *best)) {
        best = cost;
        size = {static_cast<std::uint16_t>(x), static_cast<std::uint16_t>(y), static_cast<std::uint16_t>(z)};
      }
      if (best && y + z > (*best)[0]) break;
    }
  }
  return best.has_value();
}

Place Grid::place_of(std::uint32_t number) const {
  return {static_cast<std::uint16_t>(number % size[0]), static_cast<std::uint16_t>(number / size[0] % size[1]),
          static_cast<std::uint16_t>(number / size[0] / size[1])};
}

std::optional<std::uint32_t> Grid::neighbour(std::uint32_t number, unsigned port) const {
  const unsigned dimension = port / 2;
  const int length = size[dimension];
  Place place = place_of(number);
  const int next = place[dimension] + (port % 2 == 0 ? 1 : -1);
  if ((next < 0 || next == length) && !is_ring(dimension)) return std::nullopt;
  place[dimension] = (next + length) % length;
  return place[0] + size[0] * (place[1] + size[1] * place[2]);
}

}  // namespace weir::seastar
