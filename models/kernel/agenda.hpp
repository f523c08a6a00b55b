#pragma once

#include <map>

#include "kernel/scheduler.hpp"

namespace weir {

// Any number of actions for later, on one timer. Those that are due together run in the order in which they were added.
class Agenda {
 public:
  explicit Agenda(Device& owner) : timer_(owner, [this] { run_due(); }) {}

  void at(const Moment& when, std::function<void()> action) {
    actions_.emplace(when.time, Entry{when.cause, std::move(action)});
    timer_.no_later_than(when);
  }
  void at(Picos time, std::function<void()> action) { at(Moment{time}, std::move(action)); }

 private:
  struct Entry {
    Cause cause;
    std::function<void()> action;
  };

  void run_due() {
    while (!actions_.empty() && actions_.begin()->first <= now()) actions_.extract(actions_.begin()).mapped().action();
    if (!actions_.empty()) timer_.at({actions_.begin()->first, actions_.begin()->second.cause});
  }

  std::multimap<Picos, Entry> actions_;
  Timer timer_;
};

}  // namespace weir
