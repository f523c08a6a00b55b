#pragma once

#include <cstdint>
#include <vector>

#include "base/history.hpp"

namespace weir::check {

// For each of a memory's slots, the time up to which the steps of its threads are known to be past.
using Times = std::vector<std::uint32_t>;

// The one that has all of both.
SharedHistory joined(const SharedHistory& one, const SharedHistory& other);

// What happens before some point in the threads of one memory.
struct VectorClock {
  Times times;
  SharedHistory elsewhere;  // It is only passed on, to the memories that it is about.

  std::uint32_t at(std::size_t slot) const { return slot < times.size() ? times[slot] : 0; }
  bool empty() const { return times.empty() && !elsewhere; }
  void raise(std::size_t slot, std::uint32_t time);
  void join(const VectorClock& other);

  // `memory` is the number of the one that this clock belongs to.
  void join(const SharedHistory& history, std::uint32_t memory);
  SharedHistory as_history(std::uint32_t memory) &&;
};

}  // namespace weir::check
