#include "kernel/timeline.hpp"

#include <unordered_map>

#include "kernel/device.hpp"

namespace weir {

Timer::Timer(Device& owner, std::function<void()> callback, Kind kind)
    : Timer(owner, owner.timeline(), std::move(callback), kind) {}

Timer::Timer(const Component& owner, Timeline& timeline, std::function<void()> callback, Kind kind)
    : timeline_(timeline), key_(timeline_.key_for(kind)), kind_(kind), owner_(owner), callback_(std::move(callback)) {}

void Timer::cancel() {
  if (pending()) timeline_.cancel(*this);
}

Timeline::Timeline(Scheduler& scheduler)
    : scheduler_(scheduler), index_(scheduler.add(*this)), number_(scheduler.timelines_.size()) {}

void Timeline::add_input(const Timeline& sender, Picos latency) {
  if (&sender != this) lookahead_ = std::min(lookahead_, latency);
}

void Timeline::delay_cores(Picos delay) {
  has_delayed_cores_ = true;
  scheduler_.core_delay_ = std::min(scheduler_.core_delay_, delay);
  scheduler_.relist(*this);
}

void Timeline::keep_in_order() {
  lookahead_ = Picos{0};
  scheduler_.relist(*this);
}

Key Timeline::key_for(Timer::Kind kind) {
  return {kNever, std::uint64_t{number_} << 32 | static_cast<std::uint64_t>(kind) << 30 | ++timer_count_};
}

[[gnu::flatten]] void Timeline::set(Timer& timer, Picos when) {
  if (when < frontier_.time && scheduler_.running_ != nullptr)
    throw std::logic_error("a message reached a node in its past, so some link has less latency than it declared");
  timer.key_.time = when;
  if (timer.kind_ == Timer::Kind::turn) next_turn_ = sooner_of(next_turn_, timer.key_at(when));
  heap_of(timer).place({timer.key_at(when), &timer, &timer.index_});
  if (scheduler_.running_ != this) scheduler_.relist(*this);
}

void Timeline::cancel(Timer& timer) {
  heap_of(timer).remove(timer.index_);
  if (scheduler_.running_ != this) scheduler_.relist(*this);
}

void Timeline::fall_back() const {
  for (Runner* runner : runners_) runner->fall_back();
}

Runner::Prospect Timeline::prospect(bool is_thorough) const {
  using enum Runner::Prospect;
  struct Use {
    const Runner* first_user;
    bool is_shared = false;
    bool is_changed = false;
  };
  fall_back();
  std::unordered_map<const std::byte*, Use> uses;
  Runner::Prospect together = rests;
  for (Runner* runner : runners_) {
    std::vector<Touch> touches;
    together = std::max(together, runner->prospect(is_thorough, touches));
    if (together == works) return works;
    for (const Touch& touch : touches) {
      for (const std::byte& byte : touch.bytes) {
        Use& use = uses.try_emplace(&byte, runner).first->second;
        use.is_shared |= use.first_user != runner;
        use.is_changed |= touch.changes_them;
        if (use.is_shared && use.is_changed) return works;
      }
    }
  }
  return together;
}

void Timeline::run_first() {
  Timer& first = *sooner().top().timer;
  advance_to(first.key_);
  cause_ = first.cause_;
  if (first.kind_ != Timer::Kind::turn) {
    events_.remove(first.index_);
  } else {
    next_turn_ = turns_.size() > 1 ? turns_.runner_up().key : kNoKey;
  }
  first.callback_();
}

bool Timeline::awaits_event() const {
  return std::ranges::any_of(events_.entries(),
                             [](const TimerHeap::Entry& entry) { return entry.timer->kind_ != Timer::Kind::watch; });
}

}  // namespace weir
