#include "timing/set_associative.hpp"

#include "timing/checked_access.hpp"

namespace weir {
namespace {

auto checked(Level& level) {
  return [&level](Level::Request request, Cycles now) { return ask_level(level, request, now); };
}

const Registration<SetAssociative> kSetAssociative{"set_associative",
                                                   "Sets of ways, with a choice of replacement and a prefetcher"};

}  // namespace

SetAssociative::SetAssociative(const Config& config) : Cache(config) {
  ask(*replacement_, &Replacement::prepare, tags_.sets(), *ways_);
}

std::uint64_t SetAssociative::line_bytes() const {
  if (!std::has_single_bit(line_->count)) line_.reject("it must be a power of two");
  return line_->count;
}

Level::Reply SetAssociative::access(Request request, Cycles now) {
  if (request.kind == Kind::write_back) return take_write_back(request, now);
  if (has_two_sorted_ways()) return access_two_ways(request.address, request.kind, now, checked(next()));
  const std::uint64_t number = request.address >> tags_.line_shift();
  // The line is not settled, so that the core does not take it for a hit when it next loads from it.
  if (writes_through_ && request.kind == Kind::write) return {now, now + 1};
  const Reply reply = search(number, request.kind, now);
  if (!prefetcher_) return reply;
  prefetcher_->follow(number, [&](std::uint64_t wanted) {
    if (tags_.find(wanted) == nullptr) allocate(wanted, Kind::prefetch, now + *hit_cycles_);
  });
  return reply;
}

iss::SkipRule SetAssociative::skip_rule() const {
  const bool skips = *hit_cycles_ == 0 && replacement_->ignores_repeats() && !prefetcher_;
  return {.line_shift = tags_.line_shift(),
          .sets = skips ? static_cast<unsigned>(tags_.sets()) : 0,
          .keeps_second = is_sorted_ && *ways_ > 1 && !writes_through_ && !prefetcher_};
}

void SetAssociative::touch(iss::Address line) {
  const std::span set = tags_.set_of(line >> tags_.line_shift());
  if (set[1].number == line >> tags_.line_shift()) std::swap(set[0], set[1]);
}

void SetAssociative::invalidate(iss::AddressRange range) {
  tags_.for_each_in(range, [this](Line& line) { is_sorted_ ? tags_.erase(line) : void(line = {}); });
}

// Returns the line, which may have moved.
SetAssociative::Line& SetAssociative::use(std::uint64_t number, unsigned way, bool is_new) {
  Line* const set = tags_.set_of(number).data();
  if (is_sorted_) return TagStore<Line>::bring_to_front(set, way);
  ask(*replacement_, &Replacement::use, tags_.index_of(number), way, is_new);
  return set[way];
}

// An empty way is taken first. In a sorted set they are last, after the least recently used.
unsigned SetAssociative::way_for(std::uint64_t number) {
  if (is_sorted_) return *ways_ - 1;
  const std::span set = tags_.set_of(number);
  for (unsigned way = 0; way < *ways_; ++way) {
    if (set[way].number == Line{}.number) return way;
  }
  return ask_for_one(*replacement_, "way", *ways_, &Replacement::victim, tags_.index_of(number));
}

// It takes no line of its own, and does not count as a use.
Level::Reply SetAssociative::take_write_back(Request request, Cycles now) {
  Line* line = tags_.find(request.address >> tags_.line_shift());
  if (line == nullptr || writes_through_) return ask_level(next(), request, now);
  line->is_dirty = true;
  return {now, now};
}

Level::Reply SetAssociative::search(std::uint64_t number, Kind kind, Cycles now) {
  ++seen_;
  now += *hit_cycles_;
  const std::span set = tags_.set_of(number);
  for (unsigned way = 0; way < *ways_; ++way) {
    if (set[way].number == number) return hit(use(number, way, false), kind, now);
  }
  return allocate(number, kind, now);
}

Level::Reply SetAssociative::allocate(std::uint64_t number, Kind kind, Cycles now) {
  Line& line = use(number, way_for(number), true);
  return fill(line, line, number, kind, now, checked(next()));
}

void SetAssociative::write_back(std::uint64_t number, Cycles now) {
  ++write_backs_;
  ask_level(next(), {number << tags_.line_shift(), static_cast<std::uint32_t>(line_->count), Kind::write_back}, now);
}

}  // namespace weir
