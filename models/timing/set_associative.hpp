#pragma once

#include <utility>
#include <vector>

#include "base/model_error.hpp"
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

  // A small cache misses every few instructions, so the commonest shapes have code of their own. All but the last have
  // sorted ways, and no cost for a miss but that of the next level. A pair has no prefetcher.
  enum class Shape : std::uint8_t { small_pair, pair, eight, any };
  Shape shape() const { return shape_; }
  bool prefetches() const { return prefetcher_ != nullptr; }
  std::uint32_t line_bytes() const { return line_->count; }

  // access(), for all but a write-back. `next` says when a line that is asked for in a cycle will come.
  template <Shape kShape>
  [[gnu::always_inline]] Reply look_up(std::uint64_t address, Kind kind, Cycles now, const auto& next) {
    const std::uint64_t number = address >> tags_.line_shift();
    if constexpr (kShape == Shape::any) {
      // The line is not settled, so that the core does not take it for a hit when it next loads from it.
      if (writes_through_ && kind == Kind::write) return {now, now + 1};
      ++seen_;
      now += lookup_cycles_;
      const Reply reply = search(number, kind, now, next);
      run_prefetcher(number, [&](std::uint64_t wanted) {
        if (tags_.find(wanted) == nullptr) replace(tags_.set_of(wanted).data(), wanted, Kind::prefetch, now, next);
      });
      return reply;
    } else if constexpr (kShape == Shape::eight) {
      ++seen_;
      now += lookup_cycles_;
      const Reply reply = search_eight(number, kind, now, next);
      run_prefetcher(number, [&](std::uint64_t wanted) {
        const std::span<Line, 8> set(set_as<kShape>(wanted), 8);
        if (std::ranges::none_of(set, [&](Line line) { return line.number == wanted; }))
          search_eight(wanted, Kind::prefetch, now, next);
      });
      return reply;
    } else {
      ++seen_;
      if (kShape == Shape::pair) now += lookup_cycles_;
      Line* const set = set_as<kShape>(number);
      const Line newer = set[0];
      if (newer.number == number) return hit(set[0], kind, now);
      const Line older = std::exchange(set[1], newer);
      return older.number == number ? hit(set[0] = older, kind, now)
                                    : fill<false>(set[0], older, number, kind, now, next);
    }
  }

  // After an access to a first level whose rule has a `spread`: the line that it replaced, if any.
  std::optional<iss::Address> take_replaced() {
    const std::uint64_t number = std::exchange(replaced_, Line{}.number);
    return number != Line{}.number ? std::optional(number << tags_.line_shift()) : std::nullopt;
  }

  void seed(std::uint64_t seed) override { replacement_->seed(seed); }
  iss::SkipRule skip_rule() const override;
  void touch(iss::Address line) override { touch_as<Shape::any>(line); }
  template <Shape kShape>
  void touch_as(iss::Address line) {
    if (kShape == Shape::any && (!is_sorted_ || tags_.ways() == 1)) return;
    const std::uint64_t number = line >> tags_.line_shift();
    Line* const set = set_as<kShape>(number);
    if (set[1].number == number) std::swap(set[0], set[1]);
  }
  Cycles misaligned_cycles() const override { return *misaligned_; }
  void invalidate(iss::AddressRange range) override;

 private:
  struct Line {
    std::uint64_t is_dirty : 1 = 0;
    std::uint64_t miss : 6 = 0;  // The place in `in_flight_` of the one that fetched it.
    std::uint64_t number : 57 = ~std::uint64_t{0} >> 7;
  };

  // Misses retire in order, in a ring.
  struct Miss {
    std::uint64_t number = Line{}.number;
    Cycles ready = 0;
    Miss* next = nullptr;
    std::uint8_t place = 0;
  };

  std::uint64_t checked_line_bytes() const;
  Shape find_shape();
  Cycles read_from_next(std::uint64_t address, Cycles now);
  [[gnu::noinline]] Reply take_write_back(Request request, Cycles now);
  [[gnu::noinline]] void write_back(std::uint64_t number, Cycles now);

  template <Shape kShape>
  [[gnu::always_inline]] Line* set_as(std::uint64_t number) {
    const unsigned ways = kShape == Shape::any ? tags_.ways() : kShape == Shape::eight ? 8 : 2;
    const bool is_in_one_piece = kShape == Shape::small_pair || (kShape == Shape::eight && lines_ != nullptr);
    return is_in_one_piece ? &lines_[ways * tags_.index_of(number)] : tags_.first_way(number, ways);
  }

  [[gnu::always_inline]] void run_prefetcher(std::uint64_t number, const auto& fetch) {
    if (prefetcher_) prefetcher_->follow(number, fetch);
  }

  // Each line that it passes moves back by a way.
  [[gnu::always_inline]] Reply search_eight(std::uint64_t number, Kind kind, Cycles now, const auto& next) {
    Line* const set = set_as<Shape::eight>(number);
    Line moved = set[0];
#pragma GCC unroll 8
    for (unsigned way = 1; way < 8; ++way) {
      if (moved.number == number) break;
      std::swap(moved, set[way]);
    }
    return moved.number == number ? hit(set[0] = moved, kind, now)
                                  : fill<false>(set[0], moved, number, kind, now, next);
  }

  [[gnu::always_inline]] Reply search(std::uint64_t number, Kind kind, Cycles now, const auto& next) {
    Line* const set = tags_.set_of(number).data();
    const unsigned ways = tags_.ways();
    unsigned found = ways;
    // No branch depends on the way, which the processor could not guess.
#pragma GCC unroll 8
    for (unsigned way = 0; way < ways; ++way) found = set[way].number == number ? way : found;
    return found != ways ? hit(use(set, number, found, false), kind, now) : replace(set, number, kind, now, next);
  }

  [[gnu::always_inline]] Reply replace(Line* set, std::uint64_t number, Kind kind, Cycles now, const auto& next) {
    Line& line = use(set, number, victim_in(set, number), true);
    replaced_ = line.number;
    return fill<true>(line, line, number, kind, now, next);
  }

  // Returns the line, which may have moved.
  Line& use(Line* set, std::uint64_t number, unsigned way, bool is_new) {
    if (is_sorted_) return TagStore<Line>::bring_to_front(set, way);
    if (is_new || !ignores_hits_) ask(*replacement_, &Replacement::use, tags_.index_of(number), way, is_new);
    return set[way];
  }

  // An empty way is taken first. In a sorted set they are last, after the least recently used.
  unsigned victim_in(const Line* set, std::uint64_t number) {
    if (is_sorted_) return tags_.ways() - 1;
    for (unsigned way = 0; way < tags_.ways(); ++way) {
      if (set[way].number == Line{}.number) return way;
    }
    return ask_for_one(*replacement_, "way", tags_.ways(), &Replacement::victim, tags_.index_of(number));
  }

  [[gnu::always_inline]] Reply hit(Line& line, Kind kind, Cycles now) const {
    if (kind == Kind::write) line.is_dirty = true;
    if (now >= all_ready_) return {now, now};
    const Miss& miss = in_flight_[line.miss];
    return {now, std::max(now, miss.number == line.number ? miss.ready : 0)};
  }

  template <bool kHasOwnCosts>
  [[gnu::always_inline]] Reply fill(Line& line, Line evicted, std::uint64_t number, Kind kind, Cycles now,
                                    const auto& next) {
    ++(kind == Kind::prefetch ? prefetches_ : misses_);
    Miss& oldest = *std::exchange(oldest_, oldest_->next);
    line = {kind == Kind::write, oldest.place, number};
    oldest.number = number;
    const Cycles sent = std::max(now, oldest.ready);
    Cycles ready = next(number << tags_.line_shift(), sent);
    if (kHasOwnCosts) ready += *miss_cycles_ + (evicted.is_dirty ? *write_back_cycles_ : 0);
    oldest.ready = ready;
    all_ready_ = std::max(all_ready_, ready);
    if (evicted.is_dirty) write_back(evicted.number, sent);
    return {kHasOwnCosts && *is_blocking_ ? ready : sent, ready};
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

  const std::uint32_t lookup_cycles_ = *hit_cycles_;  // A copy, beside all else that an access uses.
  const bool is_sorted_ = replacement_->sorts_by_use();
  const bool ignores_hits_ = replacement_->ignores_hits() || (is_sorted_ && *ways_ == 1);
  const bool writes_through_ = *writes_ == "through";
  const std::unique_ptr<StridePrefetcher> prefetcher_ =
      *prefetch_depth_ != 0 ? std::make_unique<StridePrefetcher>(*prefetch_depth_) : nullptr;
  TagStore<Line> tags_{size_, ways_, checked_line_bytes()};
  std::vector<Miss> in_flight_ = std::vector<Miss>(*outstanding_);  // The data of all earlier ones has come.
  Miss* oldest_ = in_flight_.data();
  Cycles all_ready_ = 0;   // The data of every miss has come by then.
  Line* lines_ = nullptr;  // if they lie in one piece
  const Shape shape_ = find_shape();
  std::uint64_t replaced_ = Line{}.number;
  std::uint64_t seen_ = 0;
};

}  // namespace weir
