#include "tlm/scheduler.hpp"

#include "base/model_error.hpp"
#include "tlm/device.hpp"

namespace weir {

Scheduler::Scheduler(const sc_module_name& name, Simulation& simulation) : sc_module(name), simulation_(simulation) {
  SC_METHOD(dispatch);
  sensitive << due_;
}

void Scheduler::dispatch() {
  dispatching_ = true;
  armed_for_ = kNever;
  try {
    for (const Picos present = now(); timelines_.earliest() <= present;) timelines_.top().run_first();
  } catch (const InputError&) {
    return simulation_.abandon(std::current_exception());
  } catch (const ModelError& error) {
    return simulation_.fault({&error.block(), error.mistake()});
  }
  dispatching_ = false;
  rearm();
  simulation_.poll();
}

// Cancels too: a stale notification would move the clock on in a system that has stopped for good.
void Scheduler::rearm() {
  const Picos next = timelines_.earliest();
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
  timer.time = when;
  timer.order = ++scheduler_.timers_set_;
  timers_.place(timer);
  reorder();
}

void Timeline::cancel(Timer& timer) {
  timers_.remove(timer);
  reorder();
}

void Timeline::run_first() {
  Timer& first = timers_.top();
  // Most callbacks set another timer, so the timeline keeps its place at the top until it is known where it goes.
  timers_.remove(first);
  first.callback_();
  reorder();
}

void Timeline::reorder() {
  if (index != kAbsent && !timers_.empty() && timers_.top().order == order) return;
  if (timers_.empty()) {
    scheduler_.timelines_.remove(*this);
  } else {
    time = timers_.top().time;
    order = timers_.top().order;
    scheduler_.timelines_.place(*this);
  }
  scheduler_.rearm();
}

}  // namespace weir
