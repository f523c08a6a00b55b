#include "timing/cache.hpp"

#include <algorithm>
#include <bit>
#include <fmt/core.h>
#include <vector>

#include "base/prefetch.hpp"
#include "base/registry.hpp"
#include "iss/fast_tables.hpp"
#include "timing/checked_access.hpp"
#include "timing/replacement.hpp"

namespace weir {
namespace {

class NoCache final : public Cache {
 public:
  using Cache::Cache;

  Reply access(Request request, Cycles now) override { return ask_level(next(), request, now); }
  Level& entry() override { return next(); }
  iss::SkipRule skip_rule() const override { return {.sets = 0}; }
};

class IdealCache final : public Cache {
 public:
  using Cache::Cache;

  Reply access(Request /*request*/, Cycles now) override { return {now, now}; }
  iss::SkipRule skip_rule() const override { return {.sets = iss::LineTable::kSlots, .is_free = true}; }
};

// Write-back and write-allocate. A miss gets the word that it needs first, and the rest of the line is assumed to be
// there by the time it is wanted. A write-back delays nobody directly.
class SetAssociative final : public Cache {
 public:
  explicit SetAssociative(const Config& config) : Cache(config) {
    if (!std::has_single_bit(line_->count)) line_.reject("it must be a power of two");
    if (!std::has_single_bit(sets_) || sets_ * *ways_ * line_->count != size_->count) {
      const std::string cause = fmt::format("{} bytes in {} ways of {}-byte lines do not make a power of two of sets",
                                            size_->count, *ways_, line_->count);
      ways_.is_set() ? ways_.reject(cause) : size_.reject(cause);
    }
    lines_.resize(sets_ * *ways_);
    ask(*replacement_, &Replacement::prepare, sets_, *ways_);
  }

  Reply access(Request request, Cycles now) override {
    if (request.kind == Kind::write_back) return take_write_back(request, now);
    ++seen_;
    now += *hit_cycles_;
    const std::uint64_t number = request.address >> line_shift_;
    if (!is_sorted_ || *ways_ != 2) return search(number, request.kind, now);
    // What search() does, for the shape of nearly every shipped cache.
    Line* const set = &lines_[index_of(number) * 2];
    if (set[0].number != number) std::swap(set[0], set[1]);
    return set[0].number == number ? hit(set[0], request.kind, now) : fill(set[0], number, request.kind, now);
  }

  void list_hot_lines(HotLines& lines) const override {
    lines.add_vtable_pointer(this);
    lines.add(*ways_);
    lines.add_members(is_sorted_, seen_);
  }

  void seed(std::uint64_t seed) override { replacement_->seed(seed); }

  iss::SkipRule skip_rule() const override {
    return {.line_shift = line_shift_,
            .sets = *hit_cycles_ == 0 && replacement_->ignores_repeats() ? static_cast<unsigned>(sets_) : 0,
            .keeps_second = is_sorted_ && *ways_ > 1};
  }
  void touch(iss::Address line) override {
    Line* const set = set_of(line >> line_shift_);
    if (set[1].number == line >> line_shift_) std::swap(set[0], set[1]);
  }
  Cycles misaligned_cycles() const override { return *misaligned_; }

  void invalidate(iss::AddressRange range) override {
    const iss::AddressRange numbers{range.first >> line_shift_, range.last >> line_shift_};
    const std::uint64_t more_sets = std::min(numbers.last - numbers.first, sets_ - 1);
    for (std::uint64_t i = 0; i <= more_sets; ++i) {
      Line* const set = set_of(numbers.first + i);
      Line* const end = set + *ways_;
      const auto is_written = [&](const Line& line) { return numbers.contains(line.number); };
      is_sorted_ ? std::fill(std::remove_if(set, end, is_written), end, Line{})
                 : std::replace_if(set, end, is_written, Line{});
    }
  }

 private:
  static constexpr std::uint64_t kDirty = std::uint64_t{1} << 63;

  struct Line {
    std::uint64_t number = ~std::uint64_t{0};
    std::uint64_t state = 0;  // The cycle in which its data arrives, and kDirty.
  };

  std::size_t index_of(std::uint64_t number) const { return number & (sets_ - 1); }
  Line* set_of(std::uint64_t number) { return &lines_[index_of(number) * *ways_]; }

  // Returns the line, which may have moved.
  Line& use(std::uint64_t number, unsigned way, bool is_new) {
    Line* const set = set_of(number);
    if (!is_sorted_) {
      ask(*replacement_, &Replacement::use, index_of(number), way, is_new);
      return set[way];
    }
    for (; way > 0; --way) std::swap(set[way], set[way - 1]);
    return *set;
  }

  // An empty way is taken first. In a sorted set they are last, after the least recently used.
  unsigned way_for(std::uint64_t number) {
    if (is_sorted_) return *ways_ - 1;
    const Line* const set = set_of(number);
    for (unsigned way = 0; way < *ways_; ++way) {
      if (set[way].number == Line{}.number) return way;
    }
    return ask_for_one(*replacement_, "way", *ways_, &Replacement::victim, index_of(number));
  }

  // It takes no line of its own, and does not count as a use.
  [[gnu::noinline]] Reply take_write_back(Request request, Cycles now) {
    const std::uint64_t number = request.address >> line_shift_;
    for (Line& line : std::span(set_of(number), *ways_)) {
      if (line.number != number) continue;
      line.state |= kDirty;
      return {now, now};
    }
    return ask_level(next(), request, now);
  }

  [[gnu::noinline]] Reply search(std::uint64_t number, Kind kind, Cycles now) {
    const Line* const set = set_of(number);
    for (unsigned way = 0; way < *ways_; ++way) {
      if (set[way].number == number) return hit(use(number, way, false), kind, now);
    }
    return fill(use(number, way_for(number), true), number, kind, now);
  }

  static Reply hit(Line& line, Kind kind, Cycles now) {
    if (kind == Kind::write) line.state |= kDirty;
    return {now, std::max(now, line.state & ~kDirty)};
  }

  [[gnu::noinline]] Reply fill(Line& line, std::uint64_t number, Kind kind, Cycles now) {
    ++(kind == Kind::prefetch ? prefetches_ : misses_);
    const auto bytes = static_cast<std::uint32_t>(line_->count);
    // Misses retire in order, so the oldest is the one to wait for.
    Cycles& oldest = in_flight_[next_miss_];
    next_miss_ = next_miss_ + 1 == *outstanding_ ? 0 : next_miss_ + 1;
    const Cycles sent = std::max(now, oldest);
    oldest = ask_level(next(), {number << line_shift_, bytes, Kind::read}, sent).ready;
    if ((line.state & kDirty) != 0) {
      ++write_backs_;
      ask_level(next(), {line.number << line_shift_, bytes, Kind::write_back}, sent);
    }
    line = {number, oldest | (kind == Kind::write ? kDirty : 0)};
    return {sent, oldest};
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
  std::vector<Line> lines_;
  std::vector<Cycles> in_flight_ = std::vector<Cycles>(*outstanding_);
  std::uint32_t next_miss_ = 0;
  std::uint64_t seen_ = 0;
};

const Registration<NoCache> kNoCache{"none", "Every access goes to the next level"};
const Registration<IdealCache> kIdealCache{"ideal", "Every access hits, at no cost"};
const Registration<SetAssociative> kSetAssociative{"set_associative", "Write-back, with a choice of replacement"};

}  // namespace
}  // namespace weir
