#include "timing/set_associative.hpp"

#include <fmt/core.h>

#include "base/prefetch.hpp"
#include "timing/checked_access.hpp"

namespace weir {
namespace {

auto checked(Level& level) {
  return [&level](Level::Request request, Cycles now) { return ask_level(level, request, now); };
}

const Registration<SetAssociative> kSetAssociative{"set_associative", "Write-back, with a choice of replacement"};

}  // namespace

SetAssociative::SetAssociative(const Config& config) : Cache(config) {
  if (!std::has_single_bit(line_->count)) line_.reject("it must be a power of two");
  if (!std::has_single_bit(sets_) || sets_ * *ways_ * line_->count != size_->count) {
    const std::string cause = fmt::format("{} bytes in {} ways of {}-byte lines do not make a power of two of sets",
                                          size_->count, *ways_, line_->count);
    ways_.is_set() ? ways_.reject(cause) : size_.reject(cause);
  }
  chunks_.resize(sets_ >> chunk_shift_);
  ask(*replacement_, &Replacement::prepare, sets_, *ways_);
}

Level::Reply SetAssociative::access(Request request, Cycles now) {
  if (request.kind == Kind::write_back) return take_write_back(request, now);
  if (!has_two_sorted_ways()) return search(request.address >> line_shift_, request.kind, now);
  return access_two_ways(request.address, request.kind, now, checked(next()));
}

iss::SkipRule SetAssociative::skip_rule() const {
  return {.line_shift = line_shift_,
          .sets = *hit_cycles_ == 0 && replacement_->ignores_repeats() ? static_cast<unsigned>(sets_) : 0,
          .keeps_second = is_sorted_ && *ways_ > 1};
}

void SetAssociative::touch(iss::Address line) {
  Line* const set = set_of(line >> line_shift_);
  if (set[1].number == line >> line_shift_) std::swap(set[0], set[1]);
}

void SetAssociative::invalidate(iss::AddressRange range) {
  const iss::AddressRange numbers{range.first >> line_shift_, range.last >> line_shift_};
  const std::uint64_t more_sets = std::min(numbers.last - numbers.first, sets_ - 1);
  for (std::uint64_t i = 0; i <= more_sets; ++i) {
    if (!chunk_of(numbers.first + i)) continue;
    Line* const set = set_of(numbers.first + i);
    Line* const end = set + *ways_;
    const auto is_written = [&](const Line& line) { return numbers.contains(line.number); };
    is_sorted_ ? std::fill(std::remove_if(set, end, is_written), end, Line{})
               : std::replace_if(set, end, is_written, Line{});
  }
}

void SetAssociative::list_hot_lines(HotLines& lines) const {
  lines.add_vtable_pointer(this);
  lines.add(*ways_);
  lines.add_members(is_sorted_, seen_);
  lines.add(chunks_.front());
}

void SetAssociative::allocate(std::unique_ptr<Line[]>& chunk) const {
  chunk = std::make_unique<Line[]>((chunk_mask_ + 1) * *ways_);
}

// Returns the line, which may have moved.
SetAssociative::Line& SetAssociative::use(std::uint64_t number, unsigned way, bool is_new) {
  Line* const set = set_of(number);
  if (!is_sorted_) {
    ask(*replacement_, &Replacement::use, index_of(number), way, is_new);
    return set[way];
  }
  for (; way > 0; --way) std::swap(set[way], set[way - 1]);
  return *set;
}

// An empty way is taken first. In a sorted set they are last, after the least recently used.
unsigned SetAssociative::way_for(std::uint64_t number) {
  if (is_sorted_) return *ways_ - 1;
  const Line* const set = set_of(number);
  for (unsigned way = 0; way < *ways_; ++way) {
    if (set[way].number == Line{}.number) return way;
  }
  return ask_for_one(*replacement_, "way", *ways_, &Replacement::victim, index_of(number));
}

// It takes no line of its own, and does not count as a use.
Level::Reply SetAssociative::take_write_back(Request request, Cycles now) {
  const std::uint64_t number = request.address >> line_shift_;
  for (Line& line : std::span(set_of(number), *ways_)) {
    if (line.number != number) continue;
    line.state |= kDirty;
    return {now, now};
  }
  return ask_level(next(), request, now);
}

Level::Reply SetAssociative::search(std::uint64_t number, Kind kind, Cycles now) {
  ++seen_;
  now += *hit_cycles_;
  const Line* const set = set_of(number);
  for (unsigned way = 0; way < *ways_; ++way) {
    if (set[way].number == number) return hit(use(number, way, false), kind, now);
  }
  Line& line = use(number, way_for(number), true);
  return fill(line, line, number, kind, now, checked(next()));
}

void SetAssociative::write_back(std::uint64_t number, Cycles now) {
  ++write_backs_;
  ask_level(next(), {number << line_shift_, static_cast<std::uint32_t>(line_->count), Kind::write_back}, now);
}

}  // namespace weir
