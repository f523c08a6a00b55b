#include "results/topology_json.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/text.hpp"

namespace weir {
namespace {

constexpr std::size_t kMostNodesDrawn = 1024;
constexpr std::size_t kMostLinksDrawn = 4096;

// The share of the measured region for which a core, or a block with a `busy_ps` counter, was at work. A core that
// waits for packets or polls is not at work, since it holds nothing up.
std::optional<double> utilization_of(const Component& block, const Measurement& measurement) {
  const auto read = [&](std::string_view name) -> std::optional<double> {
    for (const Counter* counter : block.counters()) {
      if (counter->name() == name) return static_cast<double>(measurement.during_region(*counter));
    }
    return std::nullopt;
  };
  // Work is counted when it is booked, so a little of it may lie past the region's end.
  const auto share = [](double part, double whole) {
    return whole == 0 ? 0 : std::round(std::min(part / whole, 1.0) * 1e6) / 1e6;
  };
  if (const std::optional<double> busy = read("busy_ps")) {
    return share(*busy, static_cast<double>(measurement.duration().count()));
  }
  const std::optional<double> stalled = read("cache_stall_cycles");
  if (!stalled) return std::nullopt;
  return share(read("busy_cycles").value_or(0) + *stalled, read("cycles").value_or(0));
}

}  // namespace

void add_topology(const RunRecord& run, nlohmann::json& result) {
  const bool is_grouped = run.wiring.nodes.size() > kMostNodesDrawn || run.wiring.links.size() > kMostLinksDrawn;
  const auto shown = [&](const Component& block) {
    std::string path = block.path();
    if (!is_grouped) return path;
    const std::string node = path.substr(0, path.find('.'));
    return without_index(node) == node ? path : std::string(without_index(node)) + "*" + path.substr(node.size());
  };

  nlohmann::json nodes = nlohmann::json::array();
  std::map<std::string, std::size_t> places;
  std::map<std::string, double> utilization;
  for (const Component* node : run.wiring.nodes) {
    const auto [place, is_new] = places.emplace(shown(*node), nodes.size());
    if (is_new) {
      nodes.push_back({{"name", place->first}, {"model", node->config().find("model").user->values.front().text}});
    } else {
      nodes[place->second]["count"] = nodes[place->second].value("count", 1) + 1;
    }
    node->for_each([&](const Component& block) {
      if (const std::optional<double> share = utilization_of(block, run.measurement)) {
        double& greatest = utilization[shown(block)];
        greatest = std::max(greatest, *share);
      }
    });
  }

  std::vector<std::array<std::string, 2>> links;
  std::set<std::array<std::string, 2>> known;
  for (const auto& [first, second] : run.wiring.links) {
    const std::array ends{shown(*first), shown(*second)};
    if (known.insert(ends).second) links.push_back(ends);
  }
  result["topology"] = {{"nodes", nodes}, {"links", links}};
  result["utilization"] = utilization;
}

}  // namespace weir
