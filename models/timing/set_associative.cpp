#include "timing/set_associative.hpp"

#include "timing/checked_access.hpp"

namespace weir {
namespace {

const Registration<SetAssociative> kSetAssociative{"set_associative",
                                                   "Sets of ways, with a choice of replacement and a prefetcher"};

}  // namespace

SetAssociative::SetAssociative(const Config& config) : Cache(config) {
  ask(*replacement_, &Replacement::prepare, tags_.sets(), *ways_);
  for (std::size_t index = 0; index < in_flight_.size(); ++index)
    in_flight_[index] = {.next = &in_flight_[(index + 1) % in_flight_.size()],
                         .place = static_cast<std::uint8_t>(index)};
}

std::uint64_t SetAssociative::checked_line_bytes() const {
  if (!std::has_single_bit(line_->count)) line_.reject("it must be a power of two");
  return line_->count;
}

SetAssociative::Shape SetAssociative::find_shape() {
  const bool has_own_costs = *miss_cycles_ != 0 || *write_back_cycles_ != 0 || *is_blocking_;
  if (!is_sorted_ || writes_through_ || has_own_costs) return Shape::any;
  if (*ways_ != 8 && (*ways_ != 2 || prefetcher_)) return Shape::any;
  lines_ = tags_.in_one_piece();
  if (*ways_ == 8) return Shape::eight;
  return lines_ != nullptr && *hit_cycles_ == 0 ? Shape::small_pair : Shape::pair;
}

Cycles SetAssociative::read_from_next(std::uint64_t address, Cycles now) {
  return ask_level(next(), {address, line_bytes(), Kind::read}, now).ready;
}

Level::Reply SetAssociative::access(Request request, Cycles now) {
  if (request.kind == Kind::write_back) return take_write_back(request, now);
  const auto next = std::bind_front(&SetAssociative::read_from_next, this);
  if (shape_ == Shape::eight) return look_up<Shape::eight>(request.address, request.kind, now, next);
  return shape_ == Shape::any ? look_up<Shape::any>(request.address, request.kind, now, next)
                              : look_up<Shape::pair>(request.address, request.kind, now, next);
}

iss::SkipRule SetAssociative::skip_rule() const {
  if (*hit_cycles_ != 0 || !replacement_->ignores_repeats() || prefetcher_) return {.line_shift = tags_.line_shift()};
  return {.line_shift = tags_.line_shift(),
          .sets = static_cast<unsigned>(tags_.sets()),
          .keeps_second = is_sorted_ && !ignores_hits_ && !writes_through_,
          .spread = ignores_hits_ ? 2 * std::bit_ceil(*ways_) : 0};
}

void SetAssociative::invalidate(iss::AddressRange range) {
  tags_.for_each_in(range, [this](Line& line) { is_sorted_ ? tags_.erase(line) : void(line = {}); });
}

// It takes no line of its own, and does not count as a use.
Level::Reply SetAssociative::take_write_back(Request request, Cycles now) {
  Line* line = tags_.find(request.address >> tags_.line_shift());
  if (line == nullptr || writes_through_) return ask_level(next(), request, now);
  line->is_dirty = true;
  return {now, now};
}

void SetAssociative::write_back(std::uint64_t number, Cycles now) {
  ++write_backs_;
  ask_level(next(), {number << tags_.line_shift(), line_bytes(), Kind::write_back}, now);
}

}  // namespace weir
