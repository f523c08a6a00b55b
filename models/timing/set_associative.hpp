#pragma once

#include <utility>
#include <vector>

#include "base/registry.hpp"
#include "timing/cache.hpp"
#include "timing/replacement.hpp"
#include "timing/stride_prefetcher.hpp"
#include "timing/tag_store.hpp"

namespace weir {

// By default it is write-back and write-allocate. A miss gets the word that it needs first, and the rest of the line is
// assumed to be there by the time it is wanted. Stores that are written through take no line, and are assumed to drain
// with no effect on the next level.
class SetAssociative final : public Cache {
 public:
  explicit SetAssociative(const Config& config);

  Reply access(Request request, Cycles now) override;

  // The shape of nearly every shipped cache, which needs no search.
  bool has_two_sorted_ways() const { return is_sorted_ && tags_.ways() == 2 && !writes_through_ && !prefetcher_; }
  // access() for that shape, and for all but a write-back. `next` stands for the next level, so that it can be inlined.
  [[gnu::always_inline]] Reply access_two_ways(std::uint64_t address, Kind kind, Cycles now, const auto& next) {
    ++seen_;
    now += *hit_cycles_;
    const std::uint64_t number = address >> tags_.line_shift();
    Line* const set = tags_.first_way(number, 2);
    if (set[0].number == number) return hit(set[0], kind, now);
    const Line older = std::exchange(set[1], set[0]);
    return older.number == number ? hit(set[0] = older, kind, now) : fill(set[0], older, number, kind, now, next);
  }

  void seed(std::uint64_t seed) override { replacement_->seed(seed); }
  iss::SkipRule skip_rule() const override;
  void touch(iss::Address line) override;
  Cycles misaligned_cycles() const override { return *misaligned_; }
  void invalidate(iss::AddressRange range) override;

 private:
  struct Line {
    std::uint64_t number : 63 = ~std::uint64_t{0} >> 1;
    std::uint64_t is_dirty : 1 = 0;
  };

  struct Miss {
    std::uint64_t number = Line{}.number;
    Cycles ready = 0;
  };

  std::uint64_t line_bytes() const;
  Line& use(std::uint64_t number, unsigned way, bool is_new);
  unsigned way_for(std::uint64_t number);
  [[gnu::noinline]] Reply take_write_back(Request request, Cycles now);
  [[gnu::noinline]] Reply search(std::uint64_t number, Kind kind, Cycles now);
  Reply allocate(std::uint64_t number, Kind kind, Cycles now);
  [[gnu::noinline]] void write_back(std::uint64_t number, Cycles now);

  Reply hit(Line& line, Kind kind, Cycles now) const {
    if (kind == Kind::write) line.is_dirty = true;
    Cycles ready = now;
    if (all_ready_ > now) {
      for (const Miss& miss : in_flight_) ready = std::max(ready, miss.number == line.number ? miss.ready : 0);
    }
    return {now, ready};
  }

  [[gnu::always_inline]] Reply fill(Line& line, Line evicted, std::uint64_t number, Kind kind, Cycles now,
                                    const auto& next) {
    ++(kind == Kind::prefetch ? prefetches_ : misses_);
    // Misses retire in order, so the oldest is the one to wait for.
    Miss& oldest = in_flight_[next_miss_];
    next_miss_ = next_miss_ + 1 == *outstanding_ ? 0 : next_miss_ + 1;
    const Cycles sent = std::max(now, oldest.ready);
    const Cycles ready =
        next({number << tags_.line_shift(), static_cast<std::uint32_t>(line_->count), Kind::read}, sent).ready +
        *miss_cycles_ + (evicted.is_dirty ? *write_back_cycles_ : 0);
    oldest = {number, ready};
    all_ready_ = std::max(all_ready_, ready);
    line = {number, kind == Kind::write};
    if (evicted.is_dirty) write_back(evicted.number, sent);
    return {*is_blocking_ ? ready : sent, ready};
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
  Count miss_cycles_{*this, "miss_cycles", 0, "Cycles that a miss adds to the next level's time for the first word",
                     {},    {{0, 1000}}};
  Count write_back_cycles_{*this, "write_back_cycles", 0, "Cycles that a miss adds if it replaces a dirty line",
                           {},    {{0, 1000}}};
  Param<bool> is_blocking_{*this, "blocking", false, "Whether a store that misses waits for its line"};
  Choice writes_{
      *this, "writes", "back", {"back", "through"}, "With `through`, a store takes no line and costs nothing here"};
  Count prefetch_depth_{*this, "prefetch_depth",
                        0,     "Strides that its prefetcher runs ahead of a stream; 0 for no prefetcher",
                        {},    {{0, 64}}};
  Slot<Replacement> replacement_{*this, "replacement", "lru", assumed("usual with two ways")};

  Counter hits_{*this, "hits", "Accesses that found their line",
                [this] { return hits_among(accesses_or(seen_), misses_.value()); }};
  Counter misses_{*this, "misses", "Accesses that had to fetch their line"};
  Counter prefetches_{*this, "prefetches", "Lines fetched for a prefetch hint, or by the prefetcher"};
  Counter write_backs_{*this, "write_backs", "Dirty lines that were replaced"};

  const bool is_sorted_ = replacement_->sorts_by_use();
  const bool writes_through_ = *writes_ == "through";
  const std::unique_ptr<StridePrefetcher> prefetcher_ =
      *prefetch_depth_ != 0 ? std::make_unique<StridePrefetcher>(*prefetch_depth_) : nullptr;
  TagStore<Line> tags_{size_, ways_, line_bytes()};
  std::vector<Miss> in_flight_ = std::vector<Miss>(*outstanding_);  // The data of all earlier ones has come.
  Cycles all_ready_ = 0;
  std::uint32_t next_miss_ = 0;
  std::uint64_t seen_ = 0;
};

}  // namespace weir
