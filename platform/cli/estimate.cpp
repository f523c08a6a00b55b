#include "cli/estimate.hpp"

#include <cmath>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "cli/model_reference.hpp"
#include "results/estimate/observed.hpp"
#include "results/estimate/pipeline.hpp"

namespace weir {
namespace {

using Estimates = std::array<SystemEstimate, 3>;

Settings estimate_settings(const std::vector<std::string>& assignments) {
  Settings settings;
  for (const std::string& assignment : assignments) {
    const std::string where = "--set " + assignment;
    const std::size_t equals = assignment.find('=');
    if (equals == std::string::npos) throw InputError(where, "write KEY=VALUE");
    settings.add(fmt::format("estimate.{}", trim(assignment.substr(0, equals))),
                 {assignment.substr(equals + 1), where});
  }
  return settings;
}

double predicted_for(const ObservedRun& run, const Estimates& estimates) {
  const auto same_system = [&](const SystemEstimate& estimate) { return run.mode == estimate.system; };
  return std::ranges::find_if(estimates, same_system)->bottleneck().throughput;
}

void print_estimate_table(const Estimates& estimates, const std::optional<ObservedRun>& run) {
  const auto row = [&](const char* title, const auto& cell) {
    fmt::print("{:<18}{:>16}{:>16}{:>16}\n", title, cell(estimates[0]), cell(estimates[1]), cell(estimates[2]));
  };
  const auto rate = [](double bytes) { return std::isinf(bytes) ? "-" : fmt::format("{:.1f}", bytes / kMebibyte); };
  row("MiB/s", [](const SystemEstimate& each) { return each.system; });
  row("throughput", [&](const SystemEstimate& each) { return rate(each.bottleneck().throughput); });
  row("bottleneck", [](const SystemEstimate& each) { return each.bottleneck().stage; });
  fmt::print("\nthe limit of each stage\n");
  for (std::size_t stage = 0; stage < estimates[0].limits.size(); ++stage) {
    row(estimates[0].limits[stage].stage,
        [&](const SystemEstimate& each) { return rate(each.limits[stage].throughput); });
  }
  if (!run) return;
  fmt::print("\nThe {} run gave {} MiB/s, and the estimate differs from it by {:+.1f}%.\n", run->mode,
             rate(run->throughput), 100 * (predicted_for(*run, estimates) / run->throughput - 1));
}

void print_estimate_json(const Estimates& estimates, const std::optional<ObservedRun>& run, Bytes size,
                         const Recorder& declarations) {
  nlohmann::ordered_json json{{"format", 1}};
  for (const SystemEstimate& each : estimates) {
    const auto [stage, throughput] = each.bottleneck();
    json[each.system] = {{"throughput_bytes_per_s", throughput},
                         {"bottleneck", stage},
                         {"time_ns", 1e9 * static_cast<double>(size.count) / throughput}};
    for (const StageLimit& limit : each.limits) json[each.system]["limits"][limit.stage] = limit.throughput;
  }
  if (run) {
    json["run"] = {{"mode", run->mode}, {"simulated", run->throughput}, {"estimated", predicted_for(*run, estimates)}};
  }
  for (const Declaration& param : declarations.params) {
    const bool is_plain = param.unit == "number" || param.unit == "count";
    json["parameters"][param.path] =
        is_plain ? nlohmann::ordered_json::parse(param.value) : nlohmann::ordered_json(param.value);
  }
  fmt::print("{}\n", json.dump(2));
}

}  // namespace

int estimate_command(const EstimateOptions& options) {
  EstimateDefaults defaults;
  std::optional<ObservedRun> run;
  for (const std::string& folder : options.runs) run = observe_run(folder, defaults);
  const Settings settings = estimate_settings(options.assignments);
  Recorder recorder;
  Component root{Config(settings)};
  const EstimateInputs inputs(root.child("estimate").recorded_by(&recorder), defaults);
  settings.check_all_used({});
  const Estimates estimates = estimate_systems(inputs);
  const Recorder declarations = seen_from_inside(recorder);
  if (options.json) {
    print_estimate_json(estimates, run, *inputs.size, declarations);
  } else if (options.parameters) {
    for (const Declaration& param : declarations.params)
      fmt::print("{} = {}\n    {}\n", param.path, param.value, param.description);
  } else {
    print_estimate_table(estimates, run);
  }
  return 0;
}

}  // namespace weir
