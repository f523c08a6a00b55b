#include "active/run_queue.hpp"

namespace weir {

using State = Invocation::State;

RunQueue::RunQueue(Device& owner, Picos slice, std::function<void()> wake)
    : slice_(slice), wake_(std::move(wake)), slice_timer_(owner, [this] { update(); }) {}

void RunQueue::make_ready(Invocation& invocation) {
  if (std::exchange(invocation.state, State::ready) == State::ready) return;
  if (&invocation != current_) ready_.push(&invocation);
  update();
  if (&invocation == current_ || (awaits_next_ && current_ == nullptr)) wake_();
}

void RunQueue::block_current(State reason) {
  current_->state = reason;
  update();
}

void RunQueue::finish_current() {
  current_ = nullptr;
  update();
}

Invocation* RunQueue::next() {
  if (current_ != nullptr && current_->state == State::ready) ready_.push(current_);
  current_ = nullptr;
  if (!ready_.empty()) {
    current_ = ready_.front();
    ready_.pop();
  }
  awaits_next_ = false;
  switched_at_ = now();
  restart_slice();
  return current_;
}

void RunQueue::restart_slice() {
  slice_end_ = now() + std::max(slice_, now() - switched_at_);
  update();
}

void RunQueue::update() {
  const bool keeps_cpu = current_ != nullptr && current_->state == State::ready && now() < slice_end_;
  if (keeps_cpu && !ready_.empty()) {
    slice_timer_.at(slice_end_);
  } else {
    slice_timer_.cancel();
  }
  interrupt.set(!keeps_cpu && !ready_.empty() && !awaits_next_);
}

}  // namespace weir
