#include "net/arbiter.hpp"

#include <algorithm>
#include <map>

#include "base/model_error.hpp"
#include "base/registry.hpp"

namespace weir {
namespace {

// The index of the first request with the least key.
std::size_t request_with_least(std::span<const Arbiter::Request> requests, auto key) {
  return std::ranges::min_element(requests, {}, key) - requests.begin();
}

class RoundRobinArbiter final : public Arbiter {
 public:
  using Arbiter::Arbiter;

  std::size_t choose(std::size_t resource, std::span<const Request> requests) override {
    std::size_t& next = next_input_[resource];
    // The difference wraps, which puts the inputs below `next` last.
    const std::size_t winner = request_with_least(requests, [&](const Request& each) { return each.input - next; });
    next = requests[winner].input + 1;
    return winner;
  }

 private:
  std::map<std::size_t, std::size_t> next_input_;
};

class FixedPriorityArbiter final : public Arbiter {
 public:
  using Arbiter::Arbiter;

  std::size_t choose(std::size_t /*resource*/, std::span<const Request> requests) override {
    return request_with_least(requests, &Request::input);
  }
};

class OldestFirstArbiter final : public Arbiter {
 public:
  using Arbiter::Arbiter;

  std::size_t choose(std::size_t /*resource*/, std::span<const Request> requests) override {
    return request_with_least(requests, &Request::since);
  }
  bool is_first_come() const override { return true; }
};

const Registration<RoundRobinArbiter> kRoundRobinArbiter{"round_robin", "Inputs take turns"};
const Registration<FixedPriorityArbiter> kFixedPriorityArbiter{"fixed_priority",
                                                               "The lowest port wins, and can starve the others"};
const Registration<OldestFirstArbiter> kOldestFirstArbiter{"oldest_first", "The packet that has waited longest wins"};

}  // namespace

std::size_t Arbiter::arbitrate(std::size_t resource, std::span<const Request> requests) {
  return ask_for_one(*this, "request", requests.size(), &Arbiter::choose, resource, requests);
}

}  // namespace weir
