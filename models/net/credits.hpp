#pragma once

#include "base/ring.hpp"
#include "base/time.hpp"

namespace weir {

// What a sender knows of the room in one lane at a link's far end. That end may be ahead in time, so a credit is given
// back with the time at which it arrives.
class Credits {
 public:
  explicit Credits(std::uint32_t count = 0) : free_(count) {}

  // From when it has one to use: 0 if it had that at its last use, and kNever if that is not yet known.
  Picos next() const {
    if (free_ == 0) return kNever;
    const Picos arrival = arrival_of(free_ - 1);
    return arrival > used_at_ ? arrival : Picos{0};
  }

  std::uint32_t held_at(Picos present) const {
    std::uint32_t on_their_way = 0;
    while (on_their_way < free_ && arrival_of(on_their_way) > present) ++on_their_way;
    return free_ - on_their_way;
  }

  void use(Picos present) {
    --free_;
    used_at_ = present;
  }

  void give_back(Picos arrival) {
    ++free_;
    while (!earlier_.empty() && earlier_.front() <= used_at_) earlier_.pop();
    if (arrival > latest_) std::swap(arrival, latest_);
    if (arrival <= used_at_) return;
    earlier_.push(arrival);
    for (std::uint32_t place = earlier_.size() - 1; place != 0 && earlier_[place - 1] > arrival; --place)
      std::swap(earlier_[place - 1], earlier_[place]);
  }

 private:
  // Counting back from the last to arrive.
  Picos arrival_of(std::uint32_t index) const {
    return index == 0 ? latest_ : index <= earlier_.size() ? earlier_[earlier_.size() - index] : Picos{0};
  }

  std::uint32_t free_;  // with those on their way back
  // A quiet link needs only the first of these, and so follows no pointer.
  Picos latest_{0};
  Picos used_at_{0};
  Ring<Picos> earlier_;
};

}  // namespace weir
