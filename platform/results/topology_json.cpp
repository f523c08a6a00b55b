#include "results/topology_json.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/text.hpp"

namespace weir {
namespace {

constexpr std::size_t kMostNodesDrawn = 1024;
constexpr std::size_t kMostLinksDrawn = 4096;

// Work is counted when it is booked, so a little of it may lie past the region's end.
double share_of(std::uint64_t part, std::uint64_t whole) {
  return whole == 0 ? 0 : std::min(static_cast<double>(part) / static_cast<double>(whole), 1.0);
}

std::optional<std::uint64_t> in_region(const Component& block, std::string_view name, const Measurement& measurement) {
  for (const Counter* counter : block.counters()) {
    if (counter->name() == name) return measurement.during_region(*counter);
  }
  return std::nullopt;
}

// The share of the measured region for which a core is at work, or the busiest part of a block with `busy_ps` or
// `<part>_busy_ps` counters. A core that waits for packets or polls is not at work, since it holds nothing up.
std::optional<double> utilization_of(const Component& block, const Measurement& measurement) {
  std::optional<std::uint64_t> busy;
  for (const Counter* counter : block.counters()) {
    const std::string_view name = counter->name();
    if (name == "busy_ps" || name.ends_with("_busy_ps"))
      busy = std::max(busy.value_or(0), measurement.during_region(*counter));
  }
  if (busy) return share_of(*busy, measurement.duration().count());
  const auto read = [&](std::string_view name) { return in_region(block, name, measurement); };
  const std::optional<std::uint64_t> stalled = read("cache_stall_cycles");
  if (!stalled) return std::nullopt;
  return share_of(read("busy_cycles").value_or(0) + *stalled, read("cycles").value_or(0));
}

// Dispatch fills the lowest CPUs first, so one of several can be full while there is room to spare. They count as one
// pool, and each alone only for the time that work was tied to it.
void pool_cpus(const Component& active_side, const Measurement& measurement, std::map<std::string, double>& shares) {
  std::vector<double> tied;
  for (const Component* cpu_port : active_side.children()) {
    if (const std::optional<std::uint64_t> time = in_region(*cpu_port, "tied_ps", measurement))
      tied.push_back(share_of(*time, measurement.duration().count()));
  }
  if (tied.size() < 2) return;
  const std::string node = active_side.config().parent()->path();
  double total = 0;
  for (std::size_t cpu = 0; cpu < tied.size(); ++cpu) {
    double& share = shares[node + ".cpu" + std::to_string(cpu)];
    total += share;
    share = std::min(share, tied[cpu]);
  }
  shares[node + ".cpus"] = total / static_cast<double>(tied.size());
}

// By path.
std::map<std::string, double> utilization_in(const Component& node, const Measurement& measurement) {
  std::map<std::string, double> shares;
  std::vector<const Component*> active_sides;
  node.for_each([&](const Component& block) {
    if (const std::optional<double> share = utilization_of(block, measurement)) shares[block.path()] = *share;
    if (block.config().name() == "active_side") active_sides.push_back(&block);
  });
  for (const Component* side : active_sides) pool_cpus(*side, measurement, shares);
  return shares;
}

}  // namespace

void add_topology(const RunRecord& run, nlohmann::json& result) {
  const bool is_grouped = run.wiring.nodes.size() > kMostNodesDrawn || run.wiring.links.size() > kMostLinksDrawn;
  const auto shown = [&](const std::string& path) {
    if (!is_grouped) return path;
    const std::string node = path.substr(0, path.find('.'));
    return without_index(node) == node ? path : std::string(without_index(node)) + "*" + path.substr(node.size());
  };

  nlohmann::json nodes = nlohmann::json::array();
  std::map<std::string, std::size_t> places;
  std::map<std::string, double> utilization;
  for (const Component* node : run.wiring.nodes) {
    const auto [place, is_new] = places.emplace(shown(node->path()), nodes.size());
    if (is_new) {
      nodes.push_back({{"name", place->first}, {"model", node->config().find("model").winner()->values.front().text}});
    } else {
      nodes[place->second]["count"] = nodes[place->second].value("count", 1) + 1;
    }
    for (const auto& [path, share] : utilization_in(*node, run.measurement)) {
      double& greatest = utilization[shown(path)];
      greatest = std::max(greatest, std::round(share * 1e6) / 1e6);
    }
  }

  std::vector<std::array<std::string, 2>> links;
  std::set<std::array<std::string, 2>> known;
  for (const auto& [first, second] : run.wiring.links) {
    const std::array ends{shown(first->path()), shown(second->path())};
    if (known.insert(ends).second) links.push_back(ends);
  }
  result["topology"] = {{"nodes", nodes}, {"links", links}};
  result["utilization"] = utilization;
}

}  // namespace weir
