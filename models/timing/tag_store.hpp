#pragma once

#include <algorithm>
#include <bit>
#include <fmt/format.h>
#include <span>
#include <utility>
#include <vector>

#include "base/param.hpp"
#include "base/prefetch.hpp"
#include "iss/types.hpp"

namespace weir {

// The tags of a cache. A `Line` has a `number`, which is its address over its size, and by default one that no address
// has. use(), insert() and erase() keep each set sorted by use, with its empty ways last.
template <class Line>
class TagStore {
 public:
  // Rejects one of the parameters unless they make a power of two of sets.
  TagStore(const Param<Bytes>& size, const Param<std::uint32_t>& ways, std::uint64_t line_bytes)
      : ways_(*ways), line_shift_(std::countr_zero(line_bytes)), sets_(size->count / line_bytes / ways_) {
    if (!std::has_single_bit(sets_) || sets_ * ways_ * line_bytes != size->count) {
      const std::string cause = fmt::format("{} bytes in {} ways of {}-byte lines do not make a power of two of sets",
                                            size->count, ways_, line_bytes);
      ways.is_set() ? ways.reject(cause) : size.reject(cause);
    }
    chunks_.resize(sets_ >> chunk_shift_);
  }

  std::uint64_t sets() const { return sets_; }
  std::uint32_t ways() const { return ways_; }
  unsigned line_shift() const { return line_shift_; }
  std::size_t index_of(std::uint64_t number) const { return number & set_mask_; }

  std::span<Line> set_of(std::uint64_t number) { return {first_way(number, ways_), ways_}; }
  // For a caller that knows the ways as a constant.
  Line* first_way(std::uint64_t number, unsigned ways) {
    Line*& chunk = chunk_of(number);
    if (chunk == nullptr) [[unlikely]]
      chunk = allocate_chunk();
    return &chunk[(number & chunk_mask_) * ways];
  }

  // All its lines, set by set, unless it is so large that they lie in pieces.
  Line* in_one_piece() { return chunks_.size() == 1 ? first_way(0, ways_) : nullptr; }

  Line* find(std::uint64_t number) {
    for (Line& line : set_of(number)) {
      if (line.number == number) return &line;
    }
    return nullptr;
  }

  // Makes the line the most recently used of its set, if it is there.
  Line* use(std::uint64_t number) {
    const std::span<Line> set = set_of(number);
    for (std::size_t way = 0; way < set.size(); ++way) {
      if (set[way].number == number) return &bring_to_front(set.data(), way);
    }
    return nullptr;
  }

  static Line& bring_to_front(Line* set, std::size_t way) {
    const Line line = set[way];
    std::copy_backward(set, set + way, set + way + 1);
    return *set = line;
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

  // Calls `visit` on each line that holds any of these bytes. It may erase that line.
  void for_each_in(iss::AddressRange range, auto visit) {
    const iss::AddressRange numbers{range.first >> line_shift_, range.last >> line_shift_};
    for (std::uint64_t step = 0; step <= std::min(numbers.last - numbers.first, sets_ - 1); ++step) {
      if (chunk_of(numbers.first + step) == nullptr) continue;
      const std::span<Line> set = set_of(numbers.first + step);
      for (std::size_t way = set.size(); way-- > 0;) {
        if (numbers.contains(set[way].number) && set[way].number != Line{}.number) visit(set[way]);
      }
    }
  }

 private:
  static constexpr std::uint64_t kMostSetsInOnePiece = 1024;
  static constexpr std::size_t kLinesInChunk = 32;
  static constexpr std::size_t kLinesInSlab = 256;

  Line*& chunk_of(std::uint64_t number) { return chunks_[index_of(number) >> chunk_shift_]; }

  // Slabs are aligned, so that a set of up to eight ways lies in one line of the simulating machine's cache.
  [[gnu::noinline]] Line* allocate_chunk() {
    const std::size_t lines = (chunk_mask_ + 1) * ways_;
    if (unused_.size() < lines) {
      const std::size_t wanted = chunks_.size() == 1 ? lines : std::max(lines, kLinesInSlab);
      unused_ = slabs_.emplace_back(wanted + kHostLineBytes / sizeof(Line));
      unused_ = unused_.subspan(-reinterpret_cast<std::uintptr_t>(unused_.data()) % kHostLineBytes / sizeof(Line));
    }
    return std::exchange(unused_, unused_.subspan(lines)).data();
  }

  const std::uint32_t ways_;
  const unsigned line_shift_;
  const std::uint64_t sets_;
  const std::uint64_t set_mask_ = sets_ - 1;
  // A large cache takes memory only for the runs of sets that are used.
  const unsigned chunk_shift_ = std::bit_width((sets_ <= kMostSetsInOnePiece ? sets_ : kLinesInChunk / ways_) / 2);
  const std::uint64_t chunk_mask_ = (std::uint64_t{1} << chunk_shift_) - 1;
  std::vector<Line*> chunks_;
  std::vector<std::vector<Line>> slabs_;
  std::span<Line> unused_;  // of the latest slab
};

}  // namespace weir
