#pragma once

#include <atomic>
#include <optional>
#include <string>

#include "base/param.hpp"
#include "kernel/scheduler.hpp"

namespace weir {

enum class Status { ok, failed, fault, deadlock, limit, interrupted };

struct Trigger;

// Where some code was when it made a step that is now past.
struct PastStep {
  std::vector<std::uint64_t> calls;  // the step's PC, and then that of each call that led to it
  std::string handler = {};
  std::shared_ptr<const Trigger> trigger = {};
};

// One line of a report on why a run ended.
struct Finding {
  const Component* who = nullptr;
  std::string what;
  std::optional<std::uint64_t> pc = {};          // the place in the code of `who`, if it is a core
  std::optional<std::uint32_t> invocation = {};  // the number of the one that it is about, if that is not running
  std::optional<PastStep> past = {};             // in place of those two
};

struct Outcome {
  Status status = Status::ok;
  Picos time{0};
  std::string summary;
  std::vector<Finding> findings = {};
};

// The `sim.*` keys.
class SimulationOptions : public Component {
 public:
  using Component::Component;

  Choice engine{
      *this, "engine", kDefaultEngine, {"translator", "interpreter", "eager_translator"}, "What executes guest code"};
  Choice schedule{*this, "schedule", "fast", {"fast", "reference"}, "How steps are ordered; the results are the same"};
  Param<Picos> quantum{*this, "quantum",  0ns, "How far cores may disregard each other; more than 0 ns is inexact",
                       {},    {{0ns, 1s}}};
  Param<Picos> control_latency{*this,
                               "control_latency",
                               1us,
                               "Time for a launcher's barrier, a measured region or the end to reach other nodes",
                               assumed("less than any message takes"),
                               {{1ns, 1ms}}};
  Param<std::uint64_t> seed{*this, "seed", 1, "Seed of all randomness"};
  Param<Picos> jitter{*this, "jitter",   0ns, "Varies arrivals and dispatch by the seed, by up to this long",
                      {},    {{0ns, 1s}}};
  Param<Picos> time_limit{*this, "time_limit", 0ns, "Limit on simulated time; 0 ns is none"};
  Param<std::uint64_t> instruction_limit{*this, "instruction_limit", 0, "Limit on each core's instructions; 0 is none"};
  Param<Bytes> console_limit{*this, "console_limit", 1_GiB, "Limit on what all guests print"};
  Param<Bytes> output_limit{*this, "output_limit", 16_GiB, "Limit on what all guests write to files"};

  bool is_reference() const { return *schedule == "reference"; }
  // The reference schedule has no use for a quantum.
  bool is_exact() const { return *quantum == 0ns || is_reference(); }

 private:
#ifdef __x86_64__
  static constexpr const char* kDefaultEngine = "translator";
#else
  static constexpr const char* kDefaultEngine = "interpreter";
#endif
};

// The root of all blocks: it owns the clock's progress and the end of the run. SystemC allows one to run in a process.
class Simulation : public Component {
 public:
  explicit Simulation(const Settings& settings, Recorder* recorder = nullptr);

  const SimulationOptions& options() const { return options_; }
  Scheduler& scheduler() { return scheduler_; }
  Outside& outside() { return scheduler_.outside(); }

  // Well inside the 106 days that Picos can hold, so that adding a delay cannot overflow.
  static constexpr Picos kLongestRun = 24h * 30;
  Picos time_limit() const;

  // Runs until end() is called, the time limit is reached or nothing can happen. That last is reported as a
  // deadlock with what every device waits for; the caller knows whether work remained.
  const Outcome& run();

  // Gives every module its end_of_simulation(), if the run has started. Returns what they found wrong in it.
  std::optional<Outcome> wind_up();

  // The call with the least key decides the outcome. The caller's node stops at once, and the others when the control
  // latency has passed.
  void end(Status status, std::string summary = "", std::vector<Finding> findings = {});
  void fault(Finding finding) { end(Status::fault, "", {std::move(finding)}); }
  // Ends the run, and makes run() throw: SystemC would turn an exception inside a process into a report of its own.
  void abandon(std::exception_ptr error);
  // What every block waits for.
  std::vector<Finding> waits() const;
  bool ended() const { return outcome_.has_value(); }

  // Signal handlers ask for attention, and whatever runs for long polls for it.
  static void request_attention() { attention_requested_.store(true, std::memory_order_relaxed); }
  void on_attention(std::function<void()> handler) { attend_ = std::move(handler); }
  static bool wants_attention() { return attention_requested_.load(std::memory_order_relaxed); }
  void poll() {
    if (wants_attention() && attention_requested_.exchange(false) && attend_) attend_();
  }

 private:
  friend class Scheduler;

  void decide(Outcome outcome, Picos stop_after);
  void end_in_deadlock() { decide({Status::deadlock, now(), "nothing can happen", waits()}, Picos{0}); }
  Picos end_time() const { return outcome_->time; }

  static inline std::atomic<bool> attention_requested_ = false;

  SimulationOptions options_;
  Scheduler scheduler_{"scheduler", *this};
  std::function<void()> attend_;
  std::optional<Outcome> outcome_;
  std::exception_ptr error_;
  bool is_wound_up_ = false;
};

}  // namespace weir
