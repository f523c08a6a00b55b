#include "kernel/simulation.hpp"

#include <cmath>
#include <fmt/format.h>

#include "kernel/device.hpp"

namespace weir {

Simulation::Simulation(const Settings& settings, Recorder* recorder)
    : Component(Config(settings)), options_(child("sim").recorded_by(recorder)) {}

Picos Simulation::time_limit() const {
  return *options_.time_limit == Picos{0} ? kLongestRun : std::min(*options_.time_limit, kLongestRun);
}

const Outcome& Simulation::run() {
  if (const sc_core::sc_time unit = sc_core::sc_get_time_resolution(); std::llround(unit.to_seconds() * 1e15) != 1000)
    throw InputError(fmt::format("SystemC's time resolution was set to {}, but Weir needs 1 ps", unit.to_string()));
  try {
    if (!ended()) {
      scheduler_.stop_before(time_limit());
      sc_core::sc_start(to_sc(time_limit() - now()), sc_core::SC_EXIT_ON_STARVATION);
    }
  } catch (const sc_core::sc_report& report) {
    // An error before the start, such as a port that is not bound, is one of configuration.
    if (!sc_core::sc_start_of_simulation_invoked()) throw InputError(report.what());
    scheduler_.end_visit();
    decide({Status::failed, now(), fmt::format("a model reported an error\n{}", report.what())}, Picos{0});
  }
  if (error_) std::rethrow_exception(error_);
  if (sc_core::sc_get_status() == sc_core::SC_STOPPED)
    decide({Status::failed, now(), "a model called sc_stop()"}, Picos{0});
  if (!ended() && sc_core::sc_pending_activity())
    decide({Status::limit, time_limit(), "the limit on simulated time was reached"}, Picos{0});
  if (!ended()) end_in_deadlock();
  set_now(scheduler_.stops_at_);
  scheduler_.fall_back();
  set_now(outcome_->time);
  if ((outcome_->status == Status::limit || outcome_->status == Status::interrupted) && outcome_->findings.empty()) {
    // Devices were only between events, so it is the cores that tell where the time went.
    outcome_->findings = waits();
    std::erase_if(outcome_->findings, [](const Finding& finding) { return !finding.pc; });
  }
  return *outcome_;
}

std::optional<Outcome> Simulation::wind_up() {
  using sc_core::sc_report_handler;
  if (!sc_core::sc_start_of_simulation_invoked() || sc_core::sc_end_of_simulation_invoked()) return std::nullopt;
  if (std::exchange(is_wound_up_, true)) return std::nullopt;
  std::optional<Outcome> before = std::exchange(outcome_, std::nullopt);
  // One module's error must not keep the others from their turn.
  sc_report_handler::clear_cached_report();
  const sc_core::sc_actions usual = sc_report_handler::set_actions(sc_core::SC_ERROR, sc_core::SC_CACHE_REPORT);
  const auto blame = [this](const std::exception& error) {
    end(Status::failed, fmt::format("a model reported an error at the end\n{}", error.what()));
  };
  try {
    // sc_stop() would do this too, but not after an error, and it prints.
    sc_core::sc_get_curr_simcontext()->end();
  } catch (const std::exception& error) {
    blame(error);
  }
  if (const sc_core::sc_report* report = sc_report_handler::get_cached_report()) blame(*report);
  sc_report_handler::set_actions(sc_core::SC_ERROR, usual);
  return std::exchange(outcome_, std::move(before));
}

void Simulation::end(Status status, std::string summary, std::vector<Finding> findings) {
  const bool is_running = sc_core::sc_get_status() == sc_core::SC_RUNNING;
  const Picos stop_after = is_running && status != Status::interrupted ? outside().control_latency() : 0ns;
  outside().post([=, this, outcome = Outcome{status, now(), std::move(summary), std::move(findings)}] {
    decide(outcome, stop_after);
  });
  scheduler_.freeze();
}

void Simulation::decide(Outcome outcome, Picos stop_after) {
  if (ended()) return;
  outcome_ = std::move(outcome);
  scheduler_.stop_before(std::min(scheduler_.stops_at_, outcome_->time + stop_after));
}

void Simulation::abandon(std::exception_ptr error) {
  if (!error_) error_ = std::move(error);
  decide({Status::failed, now(), ""}, Picos{0});
  scheduler_.freeze();
}

std::vector<Finding> Simulation::waits() const {
  std::vector<Finding> findings;
  for_each([&](const Component& block) { block.describe_waits(findings); });
  return findings;
}

}  // namespace weir
