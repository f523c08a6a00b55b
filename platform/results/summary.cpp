#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "results/run_record.hpp"

namespace weir {
namespace {

struct StatusFacts {
  const char* name;
  int exit_code;
};

// In the order of Status.
constexpr std::array kStatusFacts{StatusFacts{"ok", 0},    StatusFacts{"failed", 1},
                                  StatusFacts{"fault", 3}, StatusFacts{"deadlock", 4},
                                  StatusFacts{"limit", 5}, StatusFacts{"interrupted", 130}};

std::vector<const Component*> cores_of(const Component& root) {
  std::vector<const Component*> cores;
  root.for_each([&](const Component& block) {
    const auto is_idle_time = [](const Counter* counter) { return counter->name() == std::string_view("idle_cycles"); };
    if (std::any_of(block.counters().begin(), block.counters().end(), is_idle_time)) cores.push_back(&block);
  });
  return cores;
}

std::uint64_t sum_of_counters(const Component& root, std::string_view name) {
  std::uint64_t total = 0;
  root.for_each([&](const Component& block) {
    for (const Counter* counter : block.counters()) total += counter->name() == name ? counter->value() : 0;
  });
  return total;
}

std::string with_commas(std::uint64_t number) {
  std::string digits = std::to_string(number);
  for (std::size_t at = digits.size(); at > 3;) digits.insert(at -= 3, 1, ',');
  return digits;
}

std::string core_table(const RunRecord& run) {
  constexpr std::size_t kMostRows = 12;
  std::string table;
  std::size_t rows = 0;
  std::vector<const Component*> cores = cores_of(run.root);
  std::erase_if(cores, [](const Component* core) { return core->counter("instructions") == 0; });
  std::size_t width = 16;
  for (const Component* core : cores) width = std::max(width, core->path().size());
  for (const Component* core : cores) {
    if (++rows > kMostRows) continue;
    std::vector<double> cycles;
    double all = 0;
    for (const char* use : kCycleUses) {
      all += cycles.emplace_back(run.measurement.during_region(core->find_counter(std::string(use) + "_cycles")));
    }
    table += fmt::format("  {:<{}}{:>15}", core->path(), width,
                         with_commas(run.measurement.during_region(core->find_counter("instructions"))));
    for (const double part : cycles) table += fmt::format("{:>8.1f}%", 100 * part / std::max(all, 1.0));
    table += '\n';
  }
  if (rows > kMostRows) table += fmt::format("  and {} more cores\n", rows - kMostRows);
  if (rows == 0) return "";
  return fmt::format("\n  {:<{}}{:>15}{:>9}{:>9}{:>9}{:>9}{:>9}\n", "core", width, "instructions", "busy", "cache",
                     "buffer", "polling", "idle") +
         table;
}

}  // namespace

const char* status_name(Status status) { return kStatusFacts.at(static_cast<std::size_t>(status)).name; }

int exit_code(Status status) { return kStatusFacts.at(static_cast<std::size_t>(status)).exit_code; }

std::uint64_t instructions_of(const Component& root) {
  std::uint64_t total = 0;
  for (const Component* core : cores_of(root)) total += core->counter("instructions");
  return total;
}

std::uint64_t dropped_packets_of(const Component& root) { return sum_of_counters(root, "dropped_packets"); }

std::map<std::string, Value> fitted_values(const RunRecord& run) {
  std::map<std::string, Value> values = run.settings.fitted;
  for (const SystemParam& param : run.params.all()) {
    if (!param.value.fitted_to.empty()) values[param.name] = param.value;
  }
  return values;
}

std::string summarize(const RunRecord& run) {
  const Measurement& measurement = run.measurement;
  std::string text = measurement.marked() ? "In the measured region:\n" : "In the whole run:\n";
  std::size_t width = 17;
  const auto add_row = [&](std::string_view name, const std::string& value) {
    text += fmt::format("  {:<{}} {}\n", name, width, value);
  };
  add_row("time", rounded(measurement.duration()));
  add_row("host utilization", fmt::format("{:.1f}%", 100 * measurement.host_utilization()));
  add_row("host traffic", with_commas(measurement.host_io_bytes()) + " bytes");
  if (const std::uint64_t lost = dropped_packets_of(run.root); lost != 0) add_row("dropped packets", with_commas(lost));
  if (const std::uint64_t count = sum_of_counters(run.root, "idle_stops"); count != 0)
    add_row("stopped timers", with_commas(count) + ", as all traffic had ended; see timers.idle_runs");
  for (const auto& metric : measurement.guest_metrics()) width = std::max(width, metric.first.size());
  for (const auto& [name, number] : measurement.guest_metrics()) {
    add_row(name, std::visit([](auto value) { return fmt::to_string(value); }, number));
  }
  std::set<std::string> claims;
  for (const auto& fitted : fitted_values(run)) claims.insert(fitted.second.fitted_to);
  text += core_table(run);
  if (!run.is_exact) text += "\nThese times are approximate, because sim.quantum is set.\n";
  if (!claims.empty())
    text += fmt::format("\nSome values of this system were fitted to {}.\n", fmt::join(claims, ", "));
  return text;
}

}  // namespace weir
