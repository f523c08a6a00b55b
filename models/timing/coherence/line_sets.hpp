#pragma once

#include <bit>
#include <fmt/format.h>
#include <span>
#include <utility>
#include <vector>

#include "base/param.hpp"
#include "iss/types.hpp"

namespace weir {

// The unit of coherence, in every cache on a snooping bus and in the bus itself.
inline constexpr unsigned kLineShift = 6;
inline constexpr std::uint32_t kLineBytes = 1U << kLineShift;

// The tags of a coherent cache, with exact LRU. Each set is sorted by use, and its empty ways come last.
class LineSets {
 public:
  enum class State : std::uint8_t { shared, exclusive, modified };

  struct Line {
    static constexpr std::uint64_t kNone = ~std::uint64_t{0};

    std::uint64_t number = kNone;
    Cycles ready = 0;  // when its data arrives
    State state = State::shared;
  };

  // The parameters belong to `cache`.
  LineSets(Component& cache, Bytes size, std::uint32_t ways)
      : size_(cache, "size", size, "Capacity, in lines of 64 bytes", kPaper, {{64_B, 256_MiB}}),
        ways_(cache, "ways", ways, "Lines in a set", assumed("usual in 2002"), {{1, 64}}) {
    if (!std::has_single_bit(sets_) || sets_ * *ways_ * kLineBytes != size_->count) {
      const std::string cause = fmt::format("{} bytes in {} ways of {}-byte lines do not make a power of two of sets",
                                            size_->count, *ways_, kLineBytes);
      ways_.is_set() ? ways_.reject(cause) : size_.reject(cause);
    }
    lines_.resize(sets_ * *ways_);
  }

  std::uint64_t sets() const { return sets_; }
  std::uint32_t ways() const { return *ways_; }

  Line* find(std::uint64_t number) {
    for (Line& line : set_of(number)) {
      if (line.number == number) return &line;
    }
    return nullptr;
  }

  // Makes the line the most recently used of its set, if it is there.
  Line* use(std::uint64_t number) {
    Line* line = find(number);
    if (line == nullptr) return nullptr;
    for (const Line* const first = set_of(number).data(); line != first; --line) std::swap(line[0], line[-1]);
    return line;
  }

  // Returns what it replaces.
  Line insert(Line line) {
    for (Line& way : set_of(line.number)) std::swap(way, line);
    return line;
  }

  void erase(Line& line) {
    Line* const last = &set_of(line.number).back();
    for (Line* way = &line; way != last; ++way) way[0] = way[1];
    *last = {};
  }

  // Calls `erased` with the number of each line that was there.
  void erase(iss::AddressRange range, auto erased) {
    const iss::AddressRange numbers{range.first >> kLineShift, range.last >> kLineShift};
    for (std::uint64_t step = 0; step <= std::min(numbers.last - numbers.first, sets_ - 1); ++step) {
      const std::span<Line> set = set_of(numbers.first + step);
      for (std::size_t way = set.size(); way-- > 0;) {
        if (!numbers.contains(set[way].number)) continue;
        erased(set[way].number);
        erase(set[way]);
      }
    }
  }

 private:
  std::span<Line> set_of(std::uint64_t number) { return {&lines_[(number & (sets_ - 1)) * *ways_], *ways_}; }

  Param<Bytes> size_;
  Param<std::uint32_t> ways_;
  const std::uint64_t sets_ = size_->count / kLineBytes / *ways_;
  std::vector<Line> lines_;
};

}  // namespace weir
