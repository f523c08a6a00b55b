#pragma once

#include <algorithm>
#include <bit>
#include <memory>
#include <utility>
#include <vector>

#include "base/registry.hpp"
#include "timing/cache.hpp"
#include "timing/replacement.hpp"

namespace weir {

// Write-back and write-allocate. A miss gets the word that it needs first, and the rest of the line is assumed to be
// there by the time it is wanted. A write-back delays nobody directly.
class SetAssociative final : public Cache {
 public:
  explicit SetAssociative(const Config& config);

  Reply access(Request request, Cycles now) override;

  // The shape of nearly every shipped cache, which needs no search.
  bool has_two_sorted_ways() const { return is_sorted_ && *ways_ == 2; }
  // access() for that shape, and for all but a write-back. `next` stands for the next level, so that it can be inlined.
  [[gnu::always_inline]] Reply access_two_ways(std::uint64_t address, Kind kind, Cycles now, const auto& next) {
    ++seen_;
    now += *hit_cycles_;
    const std::uint64_t number = address >> line_shift_;
    Line* const set = set_of(number, 2);
    if (set[0].number == number) return hit(set[0], kind, now);
    const Line older = std::exchange(set[1], set[0]);
    return older.number == number ? hit(set[0] = older, kind, now) : fill(set[0], older, number, kind, now, next);
  }

  void seed(std::uint64_t seed) override { replacement_->seed(seed); }
  iss::SkipRule skip_rule() const override;
  void touch(iss::Address line) override;
  Cycles misaligned_cycles() const override { return *misaligned_; }
  void invalidate(iss::AddressRange range) override;
  void list_hot_lines(HotLines& lines) const override;

 private:
  static constexpr std::uint64_t kDirty = std::uint64_t{1} << 63;
  static constexpr std::uint64_t kMostSetsInOnePiece = 1024;
  static constexpr std::uint64_t kSetsInChunk = 16;

  struct Line {
    std::uint64_t number = ~std::uint64_t{0};
    std::uint64_t state = 0;  // The cycle in which its data arrives, and kDirty.
  };

  std::size_t index_of(std::uint64_t number) const { return number & (sets_ - 1); }
  std::unique_ptr<Line[]>& chunk_of(std::uint64_t number) { return chunks_[index_of(number) >> chunk_shift_]; }
  Line* set_of(std::uint64_t number) { return set_of(number, *ways_); }
  Line* set_of(std::uint64_t number, unsigned ways) {
    std::unique_ptr<Line[]>& chunk = chunk_of(number);
    if (!chunk) [[unlikely]]
      allocate(chunk);
    return &chunk[(number & chunk_mask_) * ways];
  }
  [[gnu::noinline]] void allocate(std::unique_ptr<Line[]>& chunk) const;
  Line& use(std::uint64_t number, unsigned way, bool is_new);
  unsigned way_for(std::uint64_t number);
  [[gnu::noinline]] Reply take_write_back(Request request, Cycles now);
  [[gnu::noinline]] Reply search(std::uint64_t number, Kind kind, Cycles now);
  [[gnu::noinline]] void write_back(std::uint64_t number, Cycles now);

  static Reply hit(Line& line, Kind kind, Cycles now) {
    if (kind == Kind::write) line.state |= kDirty;
    return {now, std::max(now, line.state & ~kDirty)};
  }

  [[gnu::always_inline]] Reply fill(Line& line, Line evicted, std::uint64_t number, Kind kind, Cycles now,
                                    const auto& next) {
    ++(kind == Kind::prefetch ? prefetches_ : misses_);
    // Misses retire in order, so the oldest is the one to wait for.
    Cycles& oldest = in_flight_[next_miss_];
    next_miss_ = next_miss_ + 1 == *outstanding_ ? 0 : next_miss_ + 1;
    const Cycles sent = std::max(now, oldest);
    const Cycles ready =
        next({number << line_shift_, static_cast<std::uint32_t>(line_->count), Kind::read}, sent).ready;
    oldest = ready;
    line = {number, ready | (kind == Kind::write ? kDirty : 0)};
    if ((evicted.state & kDirty) != 0) write_back(evicted.number, sent);
    return {sent, ready};
  }

  using Count = Param<std::uint32_t>;

  Param<Bytes> size_{*this, "size", 32_KiB, "Capacity", kPaper, {{16_B, 256_MiB}}};
  Count ways_{*this, "ways", 2, "Lines in a set", kPaper, {{1, 1024}}};
  Param<Bytes> line_{*this, "line", 64_B, "Size of a line", assumed("usual in a first level"), {{16_B, 4_KiB}}};
  Count hit_cycles_{
      *this,      "hit_cycles", 0, "Cycles that a lookup adds", assumed("the pipeline covers a first-level hit"),
      {{0, 1000}}};
  Count outstanding_{*this, "outstanding", 4, "Misses in flight before the next must wait", kPaper, {{1, 64}}};
  Count misaligned_{
      *this,      "misaligned_cycles", 1, "Cycles that a misaligned access adds", assumed("it takes two passes"),
      {{0, 1000}}};
  Slot<Replacement> replacement_{*this, "replacement", "lru", assumed("usual with two ways")};

  Counter hits_{*this, "hits", "Accesses that found their line",
                [this] { return hits_among(accesses_or(seen_), misses_.value()); }};
  Counter misses_{*this, "misses", "Accesses that had to fetch their line"};
  Counter prefetches_{*this, "prefetches", "Lines fetched for a prefetch hint"};
  Counter write_backs_{*this, "write_backs", "Dirty lines that were replaced"};

  const bool is_sorted_ = replacement_->sorts_by_use();
  const unsigned line_shift_ = std::countr_zero(line_->count);
  const std::uint64_t sets_ = size_->count / line_->count / *ways_;
  // A large cache takes memory only for the runs of sets that are used.
  const unsigned chunk_shift_ = std::bit_width((sets_ <= kMostSetsInOnePiece ? sets_ : kSetsInChunk) / 2);
  const std::uint64_t chunk_mask_ = (std::uint64_t{1} << chunk_shift_) - 1;
  std::vector<std::unique_ptr<Line[]>> chunks_;
  std::vector<Cycles> in_flight_ = std::vector<Cycles>(*outstanding_);
  std::uint32_t next_miss_ = 0;
  std::uint64_t seen_ = 0;
};

}  // namespace weir
