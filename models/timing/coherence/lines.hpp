#pragma once

#include "timing/tag_store.hpp"

namespace weir {

// The unit of coherence, in every cache on a snooping bus and in the bus itself.
inline constexpr unsigned kLineShift = 6;
inline constexpr std::uint32_t kLineBytes = 1U << kLineShift;

struct CoherentLine {
  enum class State : std::uint8_t { shared, exclusive, modified };
  static constexpr std::uint64_t kNone = ~std::uint64_t{0};

  std::uint64_t number = kNone;
  Cycles ready = 0;  // when its data arrives
  State state = State::shared;
};

// The parameters of a coherent cache, whose replacement is exact LRU. They belong to `cache`.
struct CoherentShape {
  CoherentShape(Component& cache, Bytes default_size, std::uint32_t default_ways)
      : size(cache, "size", default_size, "Capacity, in lines of 64 bytes", kPaper, {{64_B, 256_MiB}}),
        ways(cache, "ways", default_ways, "Lines in a set", assumed("usual in 2002"), {{1, 64}}) {}

  Param<Bytes> size;
  Param<std::uint32_t> ways;
};

}  // namespace weir
