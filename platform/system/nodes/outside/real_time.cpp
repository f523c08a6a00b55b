#include "system/nodes/outside/real_time.hpp"

namespace weir {
namespace {

// Each look at the real world stops all nodes and costs system calls.
constexpr Picos kBetweenLooks = 50us;
// Shorter sleeps cost more than they save.
constexpr std::chrono::nanoseconds kMostAhead = 1ms;
// A run that was slow must not make up for it by racing later.
constexpr std::chrono::nanoseconds kMostBehind = 10ms;

}  // namespace

void RealTime::add(Client& client) {
  clients_.push_back(&client);
  serve_by(Picos{0});
}

void RealTime::serve_soon() { serve_by(now() + std::max(kBetweenLooks, simulation_.outside().control_latency())); }

void RealTime::serve_by(Picos time) {
  if (time >= next_service_) return;
  next_service_ = time;
  simulation_.outside().at(time, [this, time] {
    if (time == next_service_ && !simulation_.ended()) serve_all();
  });
}

void RealTime::serve_all() {
  next_service_ = kNever;
  descriptors_.clear();
  Picos due = kNever;
  for (Client* client : clients_) {
    client->serve();
    due = std::min(due, client->watch(descriptors_));
  }
  if (due == kNever) return real_zero_.reset();
  serve_by(wait_until(std::min(due, simulation_.scheduler().next_event())));
}

// Nothing happens in the simulation before `time`. Returns that, or the earlier time at which input came.
Picos RealTime::wait_until(Picos time) {
  const RealClock::time_point real_now = RealClock::now();
  const RealClock::time_point zero_from_here = real_now - duration_cast<std::chrono::nanoseconds>(now());
  real_zero_ = std::max(real_zero_.value_or(zero_from_here), zero_from_here - kMostBehind);
  const Picos soonest = now() + kBetweenLooks;
  time = std::max(time, soonest);
  if (real_time_of(time) - real_now <= kMostAhead) return time;
  // Input that never stops must not hurry the clock.
  if (real_time_of(soonest) - real_now > kMostAhead) wait_for_descriptors(simulation_, {}, real_time_of(soonest));
  wait_for_descriptors(simulation_, descriptors_, real_time_of(time));
  return std::clamp<Picos>(RealClock::now() - *real_zero_, soonest, time);
}

RealClock::time_point RealTime::real_time_of(Picos time) const {
  return *real_zero_ + std::chrono::ceil<std::chrono::nanoseconds>(time);
}

}  // namespace weir
