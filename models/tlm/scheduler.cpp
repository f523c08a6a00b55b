#include "tlm/scheduler.hpp"

#include "base/model_error.hpp"
#include "tlm/device.hpp"

namespace weir {
namespace {

constexpr std::size_t kFewTimelines = 64;

}  // namespace

Scheduler::Scheduler(const sc_module_name& name, Simulation& simulation) : sc_module(name), simulation_(simulation) {
  SC_METHOD(dispatch);
  sensitive << due_;
}

void Scheduler::dispatch() {
  dispatching_ = true;
  handing_over_ = false;
  armed_for_ = kNever;
  try {
    for (const Picos present = now(); !handing_over_ && firsts_.earliest() <= present;) {
      Timer& first = *firsts_.top().timer;
      if (firsts_.size() > kFewTimelines) prefetch_for(first);
      first.timeline_.run(first);
    }
  } catch (const InputError&) {
    return simulation_.abandon(std::current_exception());
  } catch (const ModelError& error) {
    return simulation_.fault({&error.block(), error.mistake()});
  }
  dispatching_ = false;
  rearm();
  simulation_.poll();
}

void Scheduler::hand_over(sc_core::sc_event& event) {
  handing_over_ = dispatching_;
  dispatching_ ? event.notify() : event.notify(sc_core::SC_ZERO_TIME);
}

// A device's members mostly lie around its timer.
void Scheduler::prefetch_for(const Timer& first) {
  const auto* next = reinterpret_cast<const char*>(firsts_.runner_up().timer);
  prefetch(first.timeline_);
  prefetch_between(next - 2 * kHostLineBytes, next + sizeof(Timer) + kHostLineBytes);
  if (std::exchange(latest_, &first.timeline_) != &first.timeline_) first.timeline_.hot_lines_.prefetch();
}

// Cancels too: a stale notification would move the clock on in a system that has stopped for good.
void Scheduler::rearm() {
  const Picos next = firsts_.earliest();
  if (dispatching_ || next == armed_for_) return;
  if (next > armed_for_) due_.cancel();
  armed_for_ = next;
  if (next != kNever) due_.notify(to_sc(next - now()));
}

Timer::Timer(Device& owner, std::function<void()> callback)
    : timeline_(owner.timeline()), callback_(std::move(callback)) {}

void Timer::at(Picos when) { timeline_.set(*this, std::max(when, now())); }

void Timer::cancel() {
  if (pending()) timeline_.cancel(*this);
}

void Timeline::set(Timer& timer, Picos when) {
  timer.time_ = when;
  timers_.place({when, ++scheduler_.timers_set_, &timer, &timer.index_});
  reorder();
}

void Timeline::cancel(Timer& timer) {
  timers_.remove(timer.index_);
  reorder();
}

void Timeline::run(Timer& first) {
  // Most callbacks set another timer, so the timeline keeps its place at the top until it is known where it goes.
  timers_.remove(first.index_);
  first.callback_();
  reorder();
}

void Timeline::reorder() {
  const std::uint64_t order = timers_.empty() ? 0 : timers_.top().order;
  if (std::exchange(first_order_, order) == order) return;
  if (timers_.empty()) {
    scheduler_.firsts_.remove(index_);
  } else {
    scheduler_.firsts_.place({timers_.top().time, order, timers_.top().timer, &index_});
  }
  scheduler_.rearm();
}

}  // namespace weir
