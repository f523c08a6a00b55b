#pragma once

#include <map>

#include "active/strand.hpp"
#include "kernel/device.hpp"

namespace weir {

// The timers of a node's handlers. Each starts a handler when it runs out, and is known by that handler and a key.
class HandlerTimers : public Component {
 public:
  struct Name {
    std::uint8_t handler;
    std::uint32_t key;

    auto operator<=>(const Name&) const = default;
  };

  // Each run of a timer takes its turn at the milestone that it was started with.
  using Fire = std::function<void(Name, const Milestone&)>;

  // To be set. It calls its argument later, from the outside, if no program or source is left to bring more work.
  std::function<void(std::function<void()>)> ask_if_all_is_over = [](const auto&) {};
  // To be set. It is called that way now and then, while timers alone keep the run going.
  std::function<void()> on_outlasting_all = [] {};

  HandlerTimers(const Config& config, Device& owner, Fire fire);

  // Each says whether the timer was running. A period of 0 is none.
  bool start(Name name, Picos delay, Picos period, const Milestone& started);
  bool cancel(Name name);
  // Why that timer cannot be started, or nothing.
  std::string lack_of_room(Name name) const;

  std::vector<std::uint32_t> keys() const;

  // A repeating timer passes over the times at which its last run has not yet returned.
  void returned(Name name);
  // A packet has come or gone.
  void note_traffic() {
    ++traffic_;
    if (!resting_.empty()) wake_resting();
  }

 private:
  // Those that are due together fire in the order in which they were started.
  using Schedule = std::multimap<Picos, Name>;

  struct Entry {
    Picos due;
    Picos period;
    Milestone order;
    std::optional<Schedule::iterator> place = {};
    bool is_running = false;
    std::uint64_t traffic_seen = 0;
    std::uint32_t idle_runs = 0;
  };

  void schedule(Name name, Entry& entry);
  void unschedule(Entry& entry);
  void fire_due();
  void repeat(Name name, Entry& entry);
  void rest(Name name);
  void wake_resting();

  Param<std::uint32_t> count_{*this, "count", 1 << 20, "Timers that can run at once", assumed("one for each flow")};
  Param<std::uint32_t> idle_runs_{*this,
                                  "idle_runs",
                                  100,
                                  "Runs of a repeating timer, with no packet in or out, after which a run with no "
                                  "program and no more traffic may end",
                                  {},
                                  {{1, UINT32_MAX}}};
  Counter fired_{*this, "fired", "Handlers that timers started"};
  Counter rested_{*this, "idle_stops", "Times that a repeating timer stopped because all traffic had ended"};

  Fire fire_;
  std::map<Name, Entry> entries_;
  Schedule schedule_;
  std::vector<Name> resting_;
  std::uint64_t traffic_ = 0;
  Timer timer_;
};

}  // namespace weir
