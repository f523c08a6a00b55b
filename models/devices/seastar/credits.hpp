#pragma once

#include <cstdint>

#include "base/ring.hpp"
#include "base/time.hpp"

namespace weir::seastar {

// What a sender knows of the room in the queue at a link's far end.
class Credits {
 public:
  bool are_awaited = false;

  explicit Credits(std::uint32_t count = 0) : free_(count) {}

  // From when it holds that many. Never, if that depends on a packet that is still in the queue.
  Picos held_from(std::uint32_t needed) const {
    if (free_ <= needed) return free_ == needed ? latest_ : kNever;
    const std::uint32_t spare = free_ - needed;
    return spare <= earlier_.size() ? earlier_[earlier_.size() - spare] : Picos{0};
  }

  void use(Picos present) {
    --free_;
    used_at_ = present;
  }

  // The far end may be ahead, so only the sender's own time says which credits have arrived.
  void give_back(Picos arrival) {
    while (!earlier_.empty() && earlier_.front() <= used_at_) earlier_.pop();
    if (latest_ > used_at_) earlier_.push(latest_);
    latest_ = arrival;
    ++free_;
  }

 private:
  std::uint32_t free_;  // with those on their way back
  // When those arrive. A quiet link needs only the first of these, and so follows no pointer.
  Picos latest_{0};
  Picos used_at_{0};
  Ring<Picos> earlier_;
};

}  // namespace weir::seastar
