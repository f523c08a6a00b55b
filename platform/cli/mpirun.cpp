#include "cli/mpirun.hpp"

#include <algorithm>
#include <charconv>
#include <climits>
#include <fmt/format.h>
#include <utility>

#include "base/component.hpp"
#include "base/error.hpp"
#include "base/quantity.hpp"
#include "config/system_spec.hpp"
#include "system/computer/presets.hpp"

namespace weir {
namespace {

// What a system, with any --set, says of its nodes. It reads a copy, so that no setting counts as used.
class NodeSettings {
 public:
  explicit NodeSettings(const SystemSpec& spec) : settings_(spec.settings) {}

  bool has_part(const std::string& node, const char* part) { return will_have_part(root_.child(node), part); }
  const Setting* find(const std::string& node, const char* name) { return root_.child(node).find(name).user; }

  std::string text(const std::string& node, const char* name) {
    const Setting* setting = find(node, name);
    return setting != nullptr && !setting->is_list ? setting->values.front().text : "";
  }

 private:
  Settings settings_;
  Component root_{Config(settings_)};
};

// Nodes that get ranks. `key` reaches them, and `first` is one of them.
struct Group {
  std::string key;
  std::string first;
};

// The hosts that have this program already, and those that have none and can talk to the first.
std::vector<Group> groups_for(const SystemSpec& spec, const std::string& program) {
  std::optional<bool> are_seastars;
  NodeSettings settings(spec);
  const auto is_free = [&](const std::string& node) {
    const bool is_seastar = settings.has_part(node, "seastar");
    if (!is_seastar && !settings.has_part(node, "channel_adapter") && !settings.has_part(node, "active_nic"))
      return false;
    const std::string own = settings.text(node, "program");
    if (!own.empty() && own != program) return false;
    if (!are_seastars) are_seastars = is_seastar;
    return !own.empty() || *are_seastars == is_seastar;
  };
  std::vector<Group> groups;
  for (const NodeSpec& entry : spec.nodes) {
    std::vector<Group> nodes;
    for (std::uint32_t index = 0; index < entry.count.value_or(1); ++index) {
      const std::string node = entry.count ? entry.name + std::to_string(index) : entry.name;
      if (is_free(node)) nodes.push_back({node, node});
    }
    if (entry.count && !nodes.empty() && nodes.size() == *entry.count) nodes = {{entry.name, nodes.front().first}};
    groups.insert(groups.end(), nodes.begin(), nodes.end());
  }
  return groups;
}

// 1 for a bad value, which the node then refuses.
std::uint32_t ranks_per_node(const SystemSpec& spec, const Group& group) {
  const std::string text = NodeSettings(spec).text(group.first, "processes");
  std::uint32_t count = 1;
  std::from_chars(text.data(), text.data() + text.size(), count);
  return std::max(count, 1U);
}

void extend_list(SystemSpec& spec, const Group& group, const char* name, const Setting* before,
                 const std::vector<std::string>& items) {
  if (items.empty()) return;
  Setting list{.key = {group.key, name}, .values = items_of(before), .is_list = true, .layer = INT_MAX};
  for (const std::string& item : items) list.values.push_back({item});
  spec.settings.add(std::move(list));
}

std::uint32_t count_of_ranks(const std::string& text) {
  try {
    if (const auto ranks = Quantity<std::uint32_t>::parse(text); ranks != 0) return ranks;
  } catch (const InputError& error) {
    throw InputError("-n " + text, error.what());
  }
  throw InputError("-n " + text, "the number of ranks must be at least 1");
}

}  // namespace

int mpirun_command(const ExecOptions& run, const MpiOptions& mpi) {
  const std::uint32_t ranks = count_of_ranks(mpi.ranks);
  const bool is_sized = system_has_param({mpi.system}, "ranks");
  const auto read_for = [&](std::uint32_t nodes) {
    std::vector<std::string> assignments = run.assignments;
    if (is_sized) assignments.push_back("ranks=" + std::to_string(nodes));
    if (system_has_param({mpi.system}, "program")) assignments.push_back("program=" + run.target);
    return read_system(mpi.system, assignments);
  };
  // The param `ranks` counts nodes.
  SystemSpec spec = read_for(std::min(ranks, kMostNodes));
  std::vector<Group> groups = groups_for(spec, run.target);
  if (groups.empty())
    throw InputError(fmt::format("{} has no host with an adapter or a SeaStar that is free to run ranks", mpi.system));
  if (const std::uint32_t each = ranks_per_node(spec, groups.front()); is_sized && (each > 1 || ranks > kMostNodes)) {
    spec = read_for((ranks - 1) / each + 1);
    groups = groups_for(spec, run.target);
  }
  NodeSettings settings(spec);
  for (const Group& group : groups) {
    const auto set = [&](const char* name, const std::string& text, int layer, const std::string& where = "") {
      spec.settings.add({.key = {group.key, name}, .values = {{text, where}}, .where = where, .layer = layer});
    };
    if (settings.text(group.first, "program").empty()) set("program", run.target, INT_MAX);
    set("ranks", std::to_string(ranks), INT_MAX, "-n " + mpi.ranks);
    set("stack", "8 MiB", INT_MIN);  // as on Linux
    extend_list(spec, group, "args", settings.find(group.first, "args"), run.args);
    extend_list(spec, group, "env", settings.find(group.first, "env"), run.environment);
  }
  // As from any mpirun, a run that succeeds shows only what its ranks print, unless results were asked for.
  return run_system(std::move(spec), run, run.out.has_value());
}

}  // namespace weir
