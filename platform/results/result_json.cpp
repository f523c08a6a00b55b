#include <fstream>
#include <nlohmann/json.hpp>
#include <sys/resource.h>

#include "base/text.hpp"
#include "results/live_input.hpp"
#include "results/run_record.hpp"
#include "results/topology_json.hpp"

namespace weir {
namespace {

using Json = nlohmann::json;

constexpr int kResultFormat = 1;

// getrusage() would count the memory of the process that started this one too.
std::optional<long> peak_memory_bytes() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") continue;
  long kibibytes = 0;
  return status >> kibibytes ? std::optional(kibibytes * 1024) : std::nullopt;
}

// Whole where it can be, so that it reads well and compares exactly.
Json nanoseconds(Picos time) {
  return time.count() % 1000 == 0 ? Json(time.count() / 1000) : Json(static_cast<double>(time.count()) / 1000);
}

Json metrics_of(const RunRecord& run) {
  Json metrics{{"time_ns", nanoseconds(run.measurement.duration())},
               {"instructions", instructions_of(run.root)},
               {"dropped_packets", dropped_packets_of(run.root)},
               {"host_utilization", run.measurement.host_utilization()},
               {"host_io_bytes", run.measurement.host_io_bytes()}};
  for (const auto& [name, number] : run.measurement.guest_metrics()) {
    metrics[name] = std::visit([](auto value) { return Json(value); }, number);
  }
  return metrics;
}

// Levels belong to the whole run, and of nodes that are shown as one, the highest stands for all.
Json counters_of(const RunRecord& run, bool in_region) {
  std::map<std::string, std::uint64_t> totals;
  for (const Component* top : run.root.children()) {
    const std::string& name = top->config().name();
    const std::string shown =
        run.is_large && without_index(name) != name ? std::string(without_index(name)) + "*" : name;
    top->for_each([&](const Component& block) {
      if (block.counters().empty()) return;
      const std::string prefix = shown + block.path().substr(name.size()) + ".";
      for (const Counter* counter : block.counters()) {
        if (in_region && counter->is_level()) continue;
        const std::uint64_t value = in_region ? run.measurement.during_region(*counter) : counter->value();
        std::uint64_t& total = totals[prefix + counter->name()];
        total = counter->is_level() ? std::max(total, value) : total + value;
      }
    });
  }
  return totals;
}

Json config_of(const RunRecord& run) {
  Json config = Json::object();
  for (const SystemParam& param : run.params.all()) config[param.name] = param.value.text;
  for (const Declaration& param : run.settings.params) config[param.path] = param.value;
  return config;
}

void write_json(OutputFolder& folder, const std::string& name, const Json& json) {
  folder.append(name, json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n");
}

double seconds_of(const timeval& time) {
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
}

}  // namespace

void write_result(const RunRecord& run, OutputFolder& folder) {
  if (!folder.enabled()) return;
  std::vector<std::string> outputs = folder.names();
  std::erase_if(outputs, OutputFolder::is_instruments);
  Json result{{"format", kResultFormat},
              {"status", status_name(run.outcome.status)},
              {"end_time_ns", nanoseconds(run.outcome.time)},
              {"metrics", metrics_of(run)},
              {"counters", counters_of(run, false)},
              {"config", config_of(run)},
              {"images", run.images},
              {"outputs", outputs}};
  if (const auto written = folder.hashes(); !written.empty()) result["written"] = written;
  if (!run.inputs.empty()) result["inputs"] = run.inputs;
  if (!run.opened.empty()) result["opened"] = run.opened;
  for (const auto& [name, value] : fitted_values(run))
    result["fitted"][name] = {{"value", value.text}, {"fitted_to", value.fitted_to}};
  if (run.measurement.marked()) result["region_counters"] = counters_of(run, true);
  result["exact"] = run.is_exact;
  if (has_live_input(run.root)) result["repeatable"] = false;
  add_topology(run, result);
  if (run.outcome.status != Status::ok) result["report"] = describe_outcome(run);
  write_json(folder, "result.json", result);
}

void write_speed(const RunRecord& run, double wall_seconds, OutputFolder& folder) {
  if (!folder.enabled()) return;
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  const double cpu_seconds = seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime);
  write_json(folder, "speed.json",
             {{"wall_seconds", wall_seconds},
              {"cpu_seconds", cpu_seconds},
              {"peak_memory_bytes", peak_memory_bytes().value_or(usage.ru_maxrss * 1024)},
              {"mips", static_cast<double>(instructions_of(run.root)) / 1e6 / std::max(cpu_seconds, 1e-6)}});
}

}  // namespace weir
