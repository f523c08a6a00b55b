#pragma once

#include <cstdint>
#include <string_view>

namespace weir {

// SplitMix64. Unlike the standard distributions it gives the same numbers everywhere, and it can be seeded by position.
class Random {
 public:
  explicit constexpr Random(std::uint64_t seed) : state_(seed) {}

  // An independent sequence for each name or index.
  constexpr Random(std::uint64_t seed, std::uint64_t index) : state_(Random(Random(seed).next() ^ index).next()) {}
  constexpr Random(std::uint64_t seed, std::string_view name) : state_(seed) {
    for (const char c : name) state_ = next() ^ static_cast<unsigned char>(c);
  }

  constexpr std::uint64_t next() {
    std::uint64_t z = state_ += 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }

  constexpr std::uint64_t below(std::uint64_t bound) {
    return static_cast<std::uint64_t>((__uint128_t{next()} * bound) >> 64);
  }

 private:
  std::uint64_t state_;
};

}  // namespace weir
