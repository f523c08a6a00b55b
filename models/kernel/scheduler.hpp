#pragma once

#include <deque>
#include <functional>

#include "kernel/outside.hpp"
#include "kernel/thread_pool.hpp"
#include "kernel/timeline.hpp"

namespace weir {

class Simulation;

// Runs every timer of the system from one SystemC process, whose cost does not grow with the number of nodes. It keeps
// its own clock, and returns to SystemC's kernel only when some other process is due.
//
// It takes the timeline that has the least key, and runs it up to its horizon. With no lookahead, as in the reference
// schedule, that is the next key of any other, so every step is taken in order.
class Scheduler : public sc_core::sc_module {
 public:
  Scheduler(const sc_module_name& name, Simulation& simulation);
  ~Scheduler() override { set_now(kNever); }

  Outside& outside() { return outside_; }
  // Null between steps, and in other processes.
  Timeline* running() const { return running_; }
  // Between steps: when anything next happens.
  Picos next_event() const { return std::min({firsts_.first_key().time, outside_.first_key().time, next_process_}); }

  // Takes all lookahead away, for tools that record or stop the whole system. No result changes.
  void keep_in_order() { most_lookahead_ = Picos{0}; }
  // No step is taken at this time or later.
  void stop_before(Picos time);
  // Brings every core back to the present.
  void fall_back() const;

  // A step may not call wait(). One that the outside admits can pass its work to a SystemC thread instead.
  void run_on_thread(std::function<void()> work);

 private:
  friend class Outside;
  friend class Simulation;
  friend class Timeline;
  SC_HAS_PROCESS(Scheduler);

  TimerHeap::Index& add(Timeline& timeline);
  void relist(Timeline& timeline);

  void dispatch();
  bool run_next();
  void visit(Timeline& timeline);
  void end_visit();
  void prefetch_for(const Timeline& timeline) const;
  void look_for_hope();
  bool is_hopeless() const;
  Picos next_wake() const;
  void rearm();
  void arm(Picos next);

  void set_horizon();
  void add_fence(Key key);
  void give_way() { add_fence({Picos::min()}); }
  bool is_in_order() const { return running_ == nullptr || running_->frontier_ < std::min(rival_, fence_); }
  Key place_of_step() const { return {now(), std::uint64_t{running_->number_} << 32}; }
  void run_apart(const Outside::Action& action);
  void freeze();

  Simulation& simulation_;
  Outside outside_;
  Picos most_lookahead_;

  Picos core_delay_ = kNever;  // The least of those that timelines have promised.
  std::uint32_t prompt_timelines_ = 0;

  Timeline* running_ = nullptr;
  Key rival_;    // The first key of the other timelines.
  Key fence_;    // The first key that no timeline may pass.
  Key horizon_;  // The first key that the running one may not.

  TimerHeap firsts_;                      // The first timer of each timeline.
  std::deque<TimerHeap::Index> indices_;  // Of the timelines in it. They lie together, since each move writes several.
  std::vector<Timeline*> timelines_;
  Picos busy_until_{0};  // The time of the latest step.
  Picos stops_at_ = kNever;
  Picos next_look_;  // for hope
  std::uint32_t looks_ = 0;
  Picos next_process_ = kNever;  // When SystemC has something else to do.
  std::function<void()> for_thread_;
  Picos thread_at_ = kNever;

  sc_core::sc_event due_;
  Picos armed_for_ = kNever;
  bool dispatching_ = false;
  ThreadPool threads_;
};

// A core calls these two for each step that it cannot undo.

inline Key Timeline::next_rival() const { return sooner_of(next_turn_, scheduler_.horizon_); }

inline void Timeline::advance_to(Key key) {
  if (frontier_ < key) frontier_ = key;
  if (scheduler_.running_ == this) set_now(key.time);
}

}  // namespace weir
