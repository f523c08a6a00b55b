#include "net/grid.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>

namespace weir {

bool Grid::fit(std::uint32_t needed) {
  const std::array given{dimensions[0].size, dimensions[1].size, dimensions[2].size};
  const auto last = [&](unsigned dimension) { return given[dimension] != 0 ? given[dimension] : needed; };
  // By the sum of the sizes, which is the longest route, and then by the places.
  std::optional<std::array<std::uint64_t, 2>> best;
  for (std::uint64_t z = std::max(given[2], 1U); z <= last(2); ++z) {
    for (std::uint64_t y = std::max(given[1], 1U); y <= last(1); ++y) {
      const std::uint64_t x = given[0] != 0 ? given[0] : (needed + y * z - 1) / (y * z);
      const std::array cost{x + y + z, x * y * z};
      if (cost[1] >= needed && (!best || cost < *best)) {
        best = cost;
        for (std::size_t index = 0; const std::uint64_t size : {x, y, z}) dimensions[index++].size = size;
      }
      if (best && y + z > (*best)[0]) break;
    }
  }
  return best.has_value();
}

std::uint32_t Grid::places() const {
  std::uint64_t product = 1;
  for (const Dimension& each : dimensions) product = std::min<std::uint64_t>(product * each.size, UINT32_MAX);
  return product;
}

std::optional<Grid::Step> Grid::up(std::uint32_t from, std::size_t dimension) const {
  std::uint32_t stride = 1;
  for (std::size_t lower = 0; lower < dimension; ++lower) stride *= dimensions[lower].size;
  const std::uint32_t at = from / stride % dimensions[dimension].size;
  if (at + 1 < dimensions[dimension].size) return Step{dimension, true, from + stride, false};
  if (dimensions[dimension].is_ring()) return Step{dimension, true, from - at * stride, true};
  return {};
}

Grid::Step Grid::towards(std::uint32_t from, std::uint32_t to) const {
  std::uint32_t stride = 1;
  for (std::size_t index = 0; index < dimensions.size(); stride *= dimensions[index++].size) {
    const std::uint32_t size = dimensions[index].size;
    const std::uint32_t at = from / stride % size;
    const std::uint32_t goal = to / stride % size;
    if (at == goal) continue;
    const std::uint32_t upwards = goal > at ? goal - at : goal + size - at;
    // Half way round, alternate places go alternate ways.
    const bool goes_up = !dimensions[index].is_ring() ? goal > at
                         : 2 * upwards == size        ? at % 2 == 0
                                                      : 2 * upwards < size;
    const bool wraps = at == (goes_up ? size - 1 : 0);
    const std::uint32_t distance = wraps ? (size - 1) * stride : stride;
    return {index, goes_up, goes_up != wraps ? from + distance : from - distance, wraps};
  }
  throw std::logic_error("there is no step from a place to itself");
}

}  // namespace weir
