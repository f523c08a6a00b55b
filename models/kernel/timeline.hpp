#pragma once

#include <functional>
#include <vector>

#include "base/cause.hpp"
#include "base/touch.hpp"
#include "kernel/systemc.hpp"
#include "kernel/timer_heap.hpp"

namespace weir {

class Device;
class Scheduler;
class Timeline;

// Calls back once at a chosen time. A node's timers that are due together run in the order of their kinds, and then in
// that of their construction.
class Timer {
 public:
  enum class Kind : std::uint8_t {
    arrival,  // of a message, so that whatever decides between messages sees all that come together
    event,
    watch,  // only looks at a core, so it gives a spinning one no hope
    turn,   // of a core. It stays pending during its callback, which must set it again or cancel it.
  };

  Timer(Device& owner, std::function<void()> callback, Kind kind = Kind::event);
  Timer(const Component& owner, Timeline& timeline, std::function<void()> callback, Kind kind = Kind::event);
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;
  ~Timer() { cancel(); }

  // Each replaces a pending time. A time in the past means now. With no cause, that is the owner's own work.
  inline void at(const Moment& when);
  void at(Picos when) { at(Moment{when}); }
  void after(Picos delay) { at(now() + delay); }

  // Keeps a pending time that is earlier.
  void no_later_than(const Moment& when) {
    if (when.time < due()) at(when);
  }
  void no_later_than(Picos when) { no_later_than(Moment{when}); }

  void cancel();
  bool pending() const { return index_ != TimerHeap::kAbsent; }
  Picos due() const { return pending() ? key_.time : kNever; }
  Key key_at(Picos time) const { return {time, key_.order}; }

 private:
  friend class Timeline;

  Timeline& timeline_;
  Key key_;
  TimerHeap::Index index_ = TimerHeap::kAbsent;
  Kind kind_;
  const Component& owner_;
  Cause cause_;
  std::function<void()> callback_;
};

// A core, as its timeline sees it. It may have run ahead of the present, over steps that it can undo.
class Runner {
 public:
  enum class Prospect { rests, spins, works };

  virtual ~Runner() = default;

  // Undoes those steps, so that its state is that of the present.
  virtual void fall_back() = 0;
  // After that: what it will do if nothing disturbs it. If it spins, `touches` gets all its accesses. Only a
  // thorough look finds a long spin.
  virtual Prospect prospect(bool is_thorough, std::vector<Touch>& touches) = 0;
};

// The timers and cores of one node. Others reach it only through messages with a latency, so it may run that far ahead
// of them: its lookahead.
class Timeline {
 public:
  explicit Timeline(Scheduler& scheduler);

  // Before the simulation starts, for each way by which something on `sender` can affect it.
  void add_input(const Timeline& sender, Picos latency);
  // A promise that no step of its cores affects another timeline, except through a timer at least so much later.
  void delay_cores(Picos delay);
  // For one that calls the outside, or SystemC, at any step. It never runs ahead.
  void keep_in_order();
  void add(Runner& runner) { runners_.push_back(&runner); }

  // ---- For the core whose turn it is.

  Key next_event() const { return events_.first_key(); }
  // The first key at which another core or timeline may act.
  inline Key next_rival() const;
  // Makes that step the present one.
  inline void advance_to(Key key);

  // All steps with lesser keys have happened.
  Key present() const { return std::max(frontier_, Key{now()}); }
  // Why the present step came no sooner.
  const Cause& cause() const { return cause_; }
  void fall_back() const;
  // Of its cores together. They work if one would change what another uses.
  Runner::Prospect prospect(bool is_thorough) const;
  // A run that starves does not end before this time.
  void keep_busy_until(Picos time) { busy_until_ = std::max(busy_until_, time); }

 private:
  friend class Scheduler;
  friend class Timer;

  Key key_for(Timer::Kind kind);
  void set(Timer& timer, Picos when);
  void cancel(Timer& timer);
  const TimerHeap& sooner() const { return turns_.first_key() < events_.first_key() ? turns_ : events_; }
  TimerHeap& heap_of(const Timer& timer) { return timer.kind_ == Timer::Kind::turn ? turns_ : events_; }
  void run_first();
  bool awaits_event() const;
  // Whether its next steps may send something at once.
  bool is_prompt() const {
    return !events_.empty() || (!turns_.empty() && (!has_delayed_cores_ || lookahead_ == Picos{0}));
  }

  Scheduler& scheduler_;
  TimerHeap::Index& index_;
  Key listed_ = kNoKey;  // Its first key, as the scheduler knows it.
  Key frontier_;         // The greatest key of its steps so far. A step can set a timer with a lesser one.
  Picos lookahead_ = kNever;
  Picos busy_until_{0};
  Key next_turn_;  // During a turn, the first key of any other.
  Cause cause_;
  bool is_frozen_ = false;  // One of its steps has ended the run.
  bool has_delayed_cores_ = false;
  bool is_listed_as_prompt_ = false;
  TimerHeap events_;
  TimerHeap turns_;
  const std::uint32_t number_;
  std::uint32_t timer_count_ = 0;
  std::vector<Runner*> runners_;
};

inline void Timer::at(const Moment& when) {
  cause_ = when.cause.block != nullptr ? when.cause : Cause{&owner_, "its work"};
  timeline_.set(*this, std::max(when.time, now()));
}

}  // namespace weir
