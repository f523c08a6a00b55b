#pragma once

#include <functional>

#include "tlm/indexed_heap.hpp"
#include "tlm/systemc.hpp"

namespace weir {

class Device;
class Simulation;
class Timeline;

// Runs every timer of the system from one SystemC process, whose cost does not grow with the number of nodes.
class Scheduler : public sc_core::sc_module {
 public:
  Scheduler(const sc_module_name& name, Simulation& simulation);

 private:
  friend class Timeline;
  SC_HAS_PROCESS(Scheduler);

  void dispatch();
  void rearm();

  Simulation& simulation_;
  IndexedHeap<Timeline> timelines_;
  sc_core::sc_event due_;
  Picos armed_for_ = kNever;
  std::uint64_t timers_set_ = 0;
  bool dispatching_ = false;
};

// Calls back once at a chosen time. Timers that are due together run in the order in which they were set.
class Timer : private HeapEntry {
 public:
  Timer(Device& owner, std::function<void()> callback);
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;
  ~Timer() { cancel(); }

  // Each replaces a pending time. A time in the past means now.
  void at(Picos when);
  void after(Picos delay) { at(now() + delay); }

  // Keeps a pending time that is earlier.
  void no_later_than(Picos when) {
    if (when < due()) at(when);
  }

  void cancel();
  bool pending() const { return index != kAbsent; }
  Picos due() const { return pending() ? time : kNever; }

 private:
  friend class Timeline;
  friend class IndexedHeap<Timer>;

  Timeline& timeline_;
  std::function<void()> callback_;
};

// The pending timers of one node. Its cores may not run past the first of them.
class Timeline : private HeapEntry {
 public:
  explicit Timeline(Scheduler& scheduler) : scheduler_(scheduler) {}

  Picos next_event() const { return timers_.earliest(); }

 private:
  friend class Scheduler;
  friend class Timer;
  friend class IndexedHeap<Timeline>;

  void set(Timer& timer, Picos when);
  void cancel(Timer& timer);
  void run_first();
  void reorder();

  Scheduler& scheduler_;
  IndexedHeap<Timer> timers_;
};

}  // namespace weir
