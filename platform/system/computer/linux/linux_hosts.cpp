#include "system/computer/linux/linux_hosts.hpp"

#include <ranges>

#include <weir/abi/services.h>

#include "results/live_input.hpp"

namespace weir {
namespace {

constexpr Picos kTimeToTell = 1ms;
// A kernel that hangs must not keep a failed run going.
constexpr Picos kTimeToHandOver = 10s;

}  // namespace

LinuxHosts::LinuxHosts(Environment& environment) : environment_(environment) {
  environment.at_end([this] { hand_over_outputs(); });
}

void LinuxHosts::log(const Host& host, const std::string& line) {
  constexpr const char* kLog = "kernel.log";
  OutputFolder& outputs = environment_.outputs();
  if (!outputs.enabled() || !environment_.guest_files().admit(line.size())) return;
  if (!std::exchange(has_logged_, true)) outputs.stage(kLog);
  outputs.append(kLog, (hosts_.size() > 1 ? host.node->path() + ": " : "") + line + "\n");
}

std::optional<std::filesystem::path> LinuxHosts::add_output(const Host& host, const std::filesystem::path& name) {
  if (!environment_.outputs().enabled()) return {};
  const std::filesystem::path staged = environment_.outputs().staging_folder() / fmt::format(".out{}", outputs_.size());
  return outputs_.emplace_back(Output{&host, name, staged}).staged;
}

// What several hosts leave under one name goes to a folder for each.
void LinuxHosts::hand_over_outputs() {
  std::map<std::filesystem::path, std::set<const Host*>> writers;
  for (const Output& output : outputs_) writers[output.name].insert(output.host);
  const auto is_contested = [&](const std::filesystem::path& name, const Host* host) {
    const auto below = writers.upper_bound(name);
    if (below != writers.end() && below->first.string().starts_with(name.string() + "/")) return true;
    return writers.at(name) != std::set{host};
  };
  for (const auto& [host, name, staged] : outputs_)
    environment_.outputs().adopt(is_contested(name, host) ? host->node->path() / name : name, staged);
}

void LinuxHosts::end_program(const Host& host, int code) {
  const auto runs_script = [](const Host& other) { return other.is_program && other.stop_script; };
  const bool others_run = std::ranges::any_of(hosts_, runs_script);
  const auto report = [this, &host, code] { environment_.program_exited(*host.node, code); };
  if (report_failure_) return others_run ? void() : report_failure_();
  if (code == 0 || !others_run) return report();
  report_failure_ = report;
  Simulation& simulation = environment_.simulation();
  simulation.outside().at(now() + kTimeToTell, [this, runs_script] {
    for (const Host& other : hosts_ | std::views::filter(runs_script)) other.stop_script();
  });
  simulation.outside().at(now() + kTimeToHandOver, report);
}

// A host that did something may have woken one that was found stuck, and so may a program that has since ended.
void LinuxHosts::look_for_deadlock(const Host& host) {
  if (std::exchange(programs_when_stuck_, environment_.programs_running()) != programs_when_stuck_) stuck_.clear();
  host.waits.empty() ? stuck_.clear() : void(stuck_.insert(&host));
  if (!is_hopeless()) return;
  environment_.traffic().if_over([this] {
    Simulation& simulation = environment_.simulation();
    if (!is_hopeless() || has_live_input(simulation)) return;
    simulation.end(Status::deadlock,
                   fmt::format("no process has run for {} s, and none has a timer", WEIR_QUIET_SECONDS),
                   simulation.waits());
  });
}

bool LinuxHosts::is_hopeless() const {
  return std::ranges::all_of(hosts_, [this](const Host& host) { return host.is_off || stuck_.contains(&host); }) &&
         std::cmp_equal(std::ranges::count_if(hosts_, &Host::is_program), environment_.programs_running());
}

}  // namespace weir
