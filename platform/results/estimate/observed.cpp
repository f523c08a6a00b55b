#include "results/estimate/observed.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "config/text_file.hpp"

namespace weir {
namespace {

using Names = std::vector<std::string>;

// Throws nlohmann's exceptions or std::out_of_range for what a result lacks.
class ClusterResult {
 public:
  explicit ClusterResult(const nlohmann::json& json)
      : config_(json.at("config").get<std::map<std::string, std::string>>()),
        counters_(json.at("region_counters").get<std::map<std::string, double>>()) {}

  const std::string& setting(const std::string& key) const { return config_.at(key); }

  Names nodes_of(const char* model) const {
    Names nodes;
    for (const auto& [key, value] : config_) {
      const std::string node = key.substr(0, key.find('.'));
      if (key == node + ".model" && value.ends_with(model)) nodes.push_back(node);
    }
    return nodes;
  }

  Frequency clock_of(const Names& nodes) const {
    return Quantity<Frequency>::parse(setting(nodes.at(0) + ".cpu0.clock"));
  }

  double sum(const Names& nodes, const std::string& glob) const {
    double total = 0;
    for (const std::string& node : nodes) {
      const std::string prefix = node + ".";
      for (auto at = counters_.lower_bound(prefix); at != counters_.end() && at->first.starts_with(prefix); ++at) {
        if (glob_matches(glob, at->first.substr(prefix.size()))) total += at->second;
      }
    }
    return total;
  }

  // Polling and sleeping are both waits for some other stage.
  double working_cycles(const Names& nodes) const {
    double cycles = 0;
    for (const char* core : {"cpu[0-9]", "cpu[0-9][0-9]"}) {
      for (const char* use : {"busy", "cache_stall", "buffer_stall"})
        cycles += sum(nodes, fmt::format("{}.{}_cycles", core, use));
    }
    return cycles;
  }

  // A bus is one resource. On a switch, the busiest direction of any link is.
  double fabric_busy_ps() const {
    double busiest = 0;
    for (const auto& [name, value] : counters_) {
      if (glob_matches("fabric*.busy_ps", name) || glob_matches("*.bridge.*port.busy_ps", name))
        busiest = std::max(busiest, value);
    }
    return busiest;
  }

 private:
  std::map<std::string, std::string> config_;
  std::map<std::string, double> counters_;
};

void take_rate(ByteRate& rate, double bytes, double busy_ps) {
  if (bytes > 0 && busy_ps > 0) rate = {bytes / busy_ps * kPicosPerSecond};
}

void take_figures(const ClusterResult& run, const std::string& mode, double served, EstimateDefaults& figures) {
  const Names hosts = run.nodes_of("smp_host");
  const Names interfaces = run.nodes_of("network_interface");
  const Names disks = run.nodes_of("disk_controller");
  figures.hosts = Quantity<std::uint32_t>::parse(run.setting(hosts.at(0) + ".cpus"));
  figures.interfaces = interfaces.size();
  figures.disks = disks.size();
  figures.host_clock = run.clock_of(hosts);
  figures.interface_clock = run.clock_of(interfaces);
  figures.disk_clock = run.clock_of(disks);

  // Prefetching can have read more than was served.
  const double read = run.sum(disks, "engine.read_bytes");
  figures.miss_rate = std::min(read / served, 1.0);
  take_rate(figures.disk_rate, read, run.sum(disks, "engine.busy_ps"));
  take_rate(figures.interface_rate, served, run.sum(interfaces, "ethernet.*busy_ps"));
  take_rate(figures.fabric_rate, served * (mode == "direct" ? 1 : 1 + figures.miss_rate), run.fabric_busy_ps());

  if (mode == "conventional") {
    figures.host_work = run.working_cycles(hosts) / served;
    figures.host_miss_work = 0;
    return;
  }
  figures.active_host_work = run.working_cycles(hosts) / served;
  figures.interface_work = run.working_cycles(interfaces) / served;
  if (read > 0) figures.disk_work = run.working_cycles(disks) / read;
}

}  // namespace

ObservedRun observe_run(const std::filesystem::path& folder, EstimateDefaults& defaults) {
  const std::filesystem::path file = folder / "result.json";
  const std::string text = read_text_file(file, UINT32_MAX, "");
  const auto unfit = [&](std::string_view cause) { return InputError(fmt::format("'{}' {}", file.string(), cause)); };
  constexpr const char* kOther = "is not the result of a device cluster that the client model drove";
  try {
    const auto json = nlohmann::json::parse(text);
    if (json.at("status") != "ok") throw unfit("is the result of a run that did not finish");
    const ClusterResult run(json);
    ObservedRun observed{run.setting("mode"), json.at("metrics").at("throughput_bytes_per_s").get<double>()};
    const double served = json.at("metrics").at("served_bytes").get<double>();
    if (observed.mode != "conventional" && observed.mode != "active" && observed.mode != "direct") throw unfit(kOther);
    if (served <= 0 || observed.throughput <= 0) throw unfit("is the result of a run that served no bytes");
    try {
      take_figures(run, observed.mode, served, defaults);
    } catch (const InputError& error) {
      throw unfit(fmt::format("is damaged: {}", error.what()));
    }
    return observed;
  } catch (const nlohmann::json::parse_error&) {
    throw unfit("is damaged");
  } catch (const nlohmann::json::exception&) {
    throw unfit(kOther);
  } catch (const std::out_of_range&) {
    throw unfit(kOther);
  }
}

}  // namespace weir
