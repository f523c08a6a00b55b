#include "kernel/scheduler.hpp"

#include "base/model_error.hpp"
#include "base/prefetch.hpp"
#include "kernel/device.hpp"

namespace weir {
namespace {

constexpr std::size_t kFewTimelines = 64;
// Looks for hope come at the same times in every run, and ever more rarely, so that a long one has few.
constexpr Picos kBetweenLooks = 100us;
constexpr int kLooksPerDoubling = 64;
constexpr int kLooksForEachThorough = 16;

Picos kernel_time() { return from_sc(sc_core::sc_time_stamp()); }

// SystemC would turn an exception into a report of its own, which names no block.
bool run_until_mistake(Simulation& simulation, const auto& work) {
  try {
    work();
    return true;
  } catch (const InputError&) {
    simulation.abandon(std::current_exception());
  } catch (const ModelError& error) {
    simulation.fault({&error.block(), error.mistake()});
  }
  return false;
}

}  // namespace

Scheduler::Scheduler(const sc_module_name& name, Simulation& simulation)
    : sc_module(name),
      simulation_(simulation),
      outside_(*this, *simulation.options().control_latency),
      most_lookahead_(simulation.options().is_reference() ? Picos{0} : outside_.control_latency()),
      next_look_(kBetweenLooks) {
  SC_METHOD(dispatch);
  sensitive << due_;
}

TimerHeap::Index& Scheduler::add(Timeline& timeline) {
  timelines_.push_back(&timeline);
  return indices_.emplace_back(TimerHeap::kAbsent);
}

void Scheduler::relist(Timeline& timeline) {
  const TimerHeap& sooner = timeline.sooner();
  const Key first = timeline.is_frozen_ ? kNoKey : sooner.first_key();
  const bool is_prompt = timeline.is_prompt();
  const bool was_prompt = std::exchange(timeline.is_listed_as_prompt_, is_prompt);
  prompt_timelines_ += static_cast<std::uint32_t>(is_prompt) - static_cast<std::uint32_t>(was_prompt);
  if (std::exchange(timeline.listed_, first) == first && is_prompt == was_prompt) return;
  first == kNoKey ? firsts_.remove(timeline.index_) : firsts_.place({first, sooner.top().timer, &timeline.index_});
  if (running_ == nullptr) return rearm();
  rival_ = std::min(rival_, first);
  set_horizon();
}

// ---- Taking steps

void Scheduler::dispatch() {
  due_.cancel();
  armed_for_ = kNever;
  if (thread_at_ == kernel_time()) {
    thread_at_ = kNever;
    threads_.start([this, work = std::move(for_thread_)] { run_until_mistake(simulation_, work); });
  }
  // Other processes go first, with all their delta cycles.
  const bool has_stopped = simulation_.ended() && stops_at_ <= kernel_time();
  if (!has_stopped && sc_core::sc_pending_activity_at_current_time()) return arm(kernel_time());
  next_process_ =
      sc_core::sc_pending_activity() ? kernel_time() + from_sc(sc_core::sc_time_to_pending_activity()) : kNever;

  dispatching_ = true;
  const auto run_all = [this] {
    while (run_next()) simulation_.poll();
  };
  while (!run_until_mistake(simulation_, run_all)) end_visit();
  dispatching_ = false;
  set_now(kNever);
  arm(next_wake());
  if (simulation_.ended() && armed_for_ == kNever) sc_core::sc_pause();
}

bool Scheduler::run_next() {
  const Key step = firsts_.first_key();
  const Key action = outside_.first_key();
  const Key first = std::min(step, action);
  // What the outside was to do as the run stops still belongs to it.
  const Key limit = std::min(Key{next_process_}, Key{stops_at_, simulation_.ended() ? 1U : 0U});
  if (thread_at_ != kNever || first == kNoKey) return false;
  if (next_look_ <= first.time && Key{next_look_} < limit) {
    look_for_hope();
  } else if (!(first < limit)) {
    return false;
  } else if (action < step) {
    set_now(action.time);
    busy_until_ = std::max(busy_until_, action.time);
    outside_.run_first();
  } else {
    fence_ = std::min({action, limit, Key{next_look_}});
    visit(*timelines_[(step.order >> 32) - 1]);
  }
  return true;
}

// It stays at the top of the heap until it is known where it goes.
void Scheduler::visit(Timeline& timeline) {
  if (firsts_.size() > kFewTimelines) prefetch_for(timeline);
  running_ = &timeline;
  rival_ = firsts_.size() > 1 ? firsts_.runner_up().key : kNoKey;
  set_horizon();
  do {
    timeline.run_first();
  } while (timeline.sooner().first_key() < horizon_ && !Simulation::wants_attention());
  end_visit();
}

void Scheduler::end_visit() {
  Timeline* timeline = std::exchange(running_, nullptr);
  if (timeline == nullptr) return;
  busy_until_ = std::max({busy_until_, timeline->frontier_.time, timeline->busy_until_});
  if (timeline->is_frozen_) timeline->fall_back();
  relist(*timeline);
}

// Nothing that another timeline does can reach this one in less than its lookahead. While the others only
// compute, their cores' delay comes on top of that.
void Scheduler::set_horizon() {
  if (running_->is_frozen_) return;
  Picos lookahead = std::min(running_->lookahead_, most_lookahead_);
  if (prompt_timelines_ == (running_->is_listed_as_prompt_ ? 1 : 0) && lookahead != Picos{0})
    lookahead += std::min(core_delay_, most_lookahead_ - lookahead);
  horizon_ = std::min(fence_, lookahead == Picos{0} || rival_ == kNoKey ? rival_ : Key{rival_.time + lookahead});
}

void Scheduler::add_fence(Key key) {
  fence_ = std::min(fence_, key);
  horizon_ = std::min(horizon_, key);
  rearm();
}

// A device's members mostly lie around its timer.
void Scheduler::prefetch_for(const Timeline& timeline) const {
  const auto* next = reinterpret_cast<const char*>(firsts_.runner_up().timer);
  prefetch(timeline);
  prefetch_between(next - 2 * kHostLineBytes, next + sizeof(Timer) + kHostLineBytes);
}

void Scheduler::run_apart(const Outside::Action& action) {
  Timeline* const timeline = std::exchange(running_, nullptr);
  action();
  running_ = timeline;
}

// ---- The end

void Scheduler::stop_before(Picos time) {
  stops_at_ = time;
  add_fence({time});
}

void Scheduler::freeze() {
  if (running_ == nullptr) return;
  running_->is_frozen_ = true;
  horizon_ = {Picos::min()};
}

void Scheduler::fall_back() const {
  for (const Timeline* timeline : timelines_) timeline->fall_back();
}

void Scheduler::look_for_hope() {
  set_now(next_look_);
  ++looks_;
  if (next_look_ >= kernel_time() && is_hopeless()) simulation_.end_in_deadlock();
  next_look_ += std::max(kBetweenLooks, next_look_ / kLooksPerDoubling);
}

// Whether all that is left to happen is the spinning of some cores.
bool Scheduler::is_hopeless() const {
  if (simulation_.ended() || outside_.has_debugger || next_process_ != kNever || outside_.first_key() != kNoKey)
    return false;
  if (std::ranges::any_of(timelines_, &Timeline::awaits_event)) return false;
  bool some_spin = false;
  for (const Timeline* timeline : timelines_) {
    const Runner::Prospect prospect = timeline->prospect(looks_ % kLooksForEachThorough == 0);
    if (prospect == Runner::Prospect::works) return false;
    some_spin |= prospect == Runner::Prospect::spins;
  }
  return some_spin;
}

// ---- SystemC's kernel

void Scheduler::run_on_thread(std::function<void()> work) {
  outside_.require_order();
  for_thread_ = std::move(work);
  thread_at_ = now();
  give_way();
}

// The kernel's clock catches up when nothing is left to do.
Picos Scheduler::next_wake() const {
  if (thread_at_ != kNever) return thread_at_;
  const Picos next = std::min(firsts_.first_key(), outside_.first_key()).time;
  if (simulation_.ended()) {
    const Picos time = next_process_ < stops_at_ ? std::min(next, stops_at_) : simulation_.end_time();
    return time > kernel_time() ? time : kNever;
  }
  if (next != kNever) return std::min(next, std::max(next_look_, kernel_time()));
  return busy_until_ > kernel_time() ? busy_until_ : kNever;
}

// After another process has changed something. Only dispatch() knows how to stop.
void Scheduler::rearm() {
  if (dispatching_) return;
  if (!simulation_.ended()) return arm(next_wake());
  if (sc_core::sc_get_status() == sc_core::SC_RUNNING) arm(kernel_time());
}

// Cancels too: a stale notification would move the clock on in a system that has stopped for good.
void Scheduler::arm(Picos next) {
  if (std::exchange(armed_for_, next) == next) return;
  due_.cancel();
  if (next != kNever) due_.notify(to_sc(next - kernel_time()));
}

}  // namespace weir
