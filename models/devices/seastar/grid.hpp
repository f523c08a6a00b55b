#pragma once

#include <array>
#include <cstdint>
#include <cstdlib>
#include <optional>

namespace weir::seastar {

using Place = std::array<std::uint16_t, 3>;

// Port 2d goes up dimension d, and port 2d + 1 goes down.
inline constexpr unsigned kLinkPorts = 6;
inline constexpr unsigned kLocalPort = kLinkPorts;

// The shape of a network, and the routes through it. Places are numbered from 0, x first.
struct Grid {
  Place size{1, 1, 1};
  std::array<bool, 3> torus{};

  // Gives each size that is 0 a value, so that the grid holds `nodes` and is nearly a cube with few spare places.
  // False if that cannot be done.
  bool fit(std::uint32_t nodes);

  std::uint64_t places() const { return std::uint64_t{size[0]} * size[1] * size[2]; }
  Place place_of(std::uint32_t number) const;
  std::optional<std::uint32_t> neighbour(std::uint32_t number, unsigned port) const;

  // Two places are neighbours already, so they get no second link.
  bool is_ring(unsigned dimension) const { return torus[dimension] && size[dimension] > 2; }

  // The entry for `to` in the routing table at `from`: x, then y, then z, each by the shorter way. It is worked out
  // afresh, since tables for 10,000 nodes would have a hundred million entries.
  unsigned route(const Place& from, const Place& to) const {
    for (unsigned dimension = 0; dimension < 3; ++dimension) {
      const int ahead = to[dimension] - from[dimension];
      if (ahead == 0) continue;
      const int excess = 2 * std::abs(ahead) - size[dimension];
      // Half way round, odd and even destinations take opposite ways.
      const bool wraps = is_ring(dimension) && (excess > 0 || (excess == 0 && to[dimension] % 2 != 0));
      return 2 * dimension + ((ahead < 0) != wraps ? 1 : 0);
    }
    return kLocalPort;
  }
};

}  // namespace weir::seastar
