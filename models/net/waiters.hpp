#pragma once

#include <optional>
#include <vector>

#include "net/arbiter.hpp"

namespace weir {

// Packets that wait at a crossbar's inputs for an arbiter's choice. A Waiter has its `request`.
template <class Waiter>
class Waiters {
 public:
  // Oldest first.
  const std::vector<Waiter>& all() const { return waiters_; }
  void add(const Waiter& waiter) { waiters_.push_back(waiter); }

  // Takes out the one that wins `resource`, among those that compete for it. Nothing, if none does.
  std::optional<Waiter> take_winner(Arbiter& arbiter, std::size_t resource, const auto& competes) {
    requests_.clear();
    rivals_.clear();
    for (std::size_t index = 0; index < waiters_.size(); ++index) {
      if (!competes(waiters_[index])) continue;
      requests_.push_back(waiters_[index].request);
      rivals_.push_back(index);
    }
    if (requests_.empty()) return {};
    const auto place = waiters_.begin() + static_cast<std::ptrdiff_t>(rivals_[arbiter.arbitrate(resource, requests_)]);
    const Waiter winner = *place;
    waiters_.erase(place);
    return winner;
  }

 private:
  std::vector<Waiter> waiters_;
  std::vector<Arbiter::Request> requests_;
  std::vector<std::size_t> rivals_;
};

}  // namespace weir
