#pragma once

#include <cstdint>
#include <vector>

#include "base/prefetch.hpp"
#include "base/time.hpp"

namespace weir::seastar {

// What a sender knows of the room in the queue at a link's far end. Credits come back in the order of their use.
class Credits {
 public:
  bool are_awaited = false;

  Credits() = default;
  explicit Credits(std::uint16_t count) : usable_at_(count) {}

  // From when there are two, or else one. Never, if that depends on a packet that is still in the queue.
  Picos usable_at(bool two) const { return usable_at_[two ? after(next_used_) : next_used_]; }

  void use() {
    usable_at_[next_used_] = kNever;
    next_used_ = after(next_used_);
  }

  void give_back(Picos arrival) {
    usable_at_[next_back_] = arrival;
    next_back_ = after(next_back_);
  }

  void prefetch_next() const { prefetch(usable_at_[next_used_]); }

 private:
  std::uint16_t after(std::uint16_t index) const { return index + 1U == usable_at_.size() ? 0 : index + 1; }

  std::uint16_t next_used_ = 0;
  std::uint16_t next_back_ = 0;
  std::vector<Picos> usable_at_;
};

}  // namespace weir::seastar
