#include "check/clocks.hpp"

#include <algorithm>

// Nothing in it changes, so histories share their parts, and equal parts are mostly found by their addresses.
struct weir::History {
  struct Part {
    std::uint32_t memory;
    std::shared_ptr<const check::Times> times;

    bool operator==(const Part&) const = default;
  };

  std::vector<Part> parts;  // in the order of their memories
};

namespace weir::check {
namespace {

void join_times(Times& into, const Times& other) {
  if (into.size() < other.size()) into.resize(other.size());
  std::ranges::transform(other, into, into.begin(), [](std::uint32_t a, std::uint32_t b) { return std::max(a, b); });
}

bool covers(const Times& one, const Times& other) {
  return one.size() >= other.size() && std::equal(other.begin(), other.end(), one.begin(), std::less_equal{});
}

History::Part joined_part(const History::Part& one, const History::Part& other) {
  if (one == other || covers(*one.times, *other.times)) return one;
  if (covers(*other.times, *one.times)) return other;
  Times both = *one.times;
  join_times(both, *other.times);
  return {one.memory, std::make_shared<const Times>(std::move(both))};
}

}  // namespace

SharedHistory joined(const SharedHistory& one, const SharedHistory& other) {
  if (!one || !other || one == other) return one ? one : other;
  History both;
  both.parts.reserve(std::max(one->parts.size(), other->parts.size()));
  auto next = other->parts.begin();
  const auto end = other->parts.end();
  for (const History::Part& part : one->parts) {
    while (next != end && next->memory < part.memory) both.parts.push_back(*next++);
    both.parts.push_back(next != end && next->memory == part.memory ? joined_part(part, *next++) : part);
  }
  both.parts.insert(both.parts.end(), next, end);
  if (both.parts == one->parts) return one;
  return both.parts == other->parts ? other : std::make_shared<const History>(std::move(both));
}

void VectorClock::raise(std::size_t slot, std::uint32_t time) {
  if (slot >= times.size()) times.resize(slot + 1);
  times[slot] = std::max(times[slot], time);
}

void VectorClock::join(const VectorClock& other) {
  join_times(times, other.times);
  if (other.elsewhere != elsewhere) elsewhere = joined(elsewhere, other.elsewhere);
}

void VectorClock::join(const SharedHistory& history, std::uint32_t memory) {
  if (!history) return;
  const auto own = std::ranges::find(history->parts, memory, &History::Part::memory);
  if (own != history->parts.end()) join_times(times, *own->times);
  if (own == history->parts.end() || history->parts.size() > 1) elsewhere = joined(elsewhere, history);
}

SharedHistory VectorClock::as_history(std::uint32_t memory) && {
  if (times.empty()) return elsewhere;
  History history = elsewhere ? *elsewhere : History();
  auto own = std::ranges::lower_bound(history.parts, memory, {}, &History::Part::memory);
  if (own == history.parts.end() || own->memory != memory) own = history.parts.insert(own, {memory, nullptr});
  own->times = std::make_shared<const Times>(std::move(times));
  return std::make_shared<const History>(std::move(history));
}

}  // namespace weir::check
