#include "cli/mpirun.hpp"

#include <algorithm>
#include <charconv>
#include <climits>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "config/system_spec.hpp"

namespace weir {
namespace {

// What the system, or a --set, gives the first node.
const Setting* node_setting(const SystemSpec& spec, const std::string& name) {
  const Setting* found = nullptr;
  for (const Setting* setting : spec.settings.starting_at("node0")) {
    if (setting->key.size() == 2 && setting->key.back() == name && (found == nullptr || setting->layer >= found->layer))
      found = setting;
  }
  return found;
}

// 1 for a bad value, which the node then refuses.
std::uint32_t ranks_per_node(const SystemSpec& spec) {
  const Setting* setting = node_setting(spec, "processes");
  std::uint32_t count = 1;
  if (setting != nullptr && !setting->is_list) {
    const std::string& text = setting->values.front().text;
    std::from_chars(text.data(), text.data() + text.size(), count);
  }
  return std::max(count, 1U);
}

// Adds to the list that the system, or a --set, gives every node.
void extend_list(SystemSpec& spec, const std::string& name, const std::vector<std::string>& items) {
  if (items.empty()) return;
  Setting list{.key = {"node*", name}, .values = {}, .is_list = true, .layer = INT_MAX};
  const Setting* setting = node_setting(spec, name);
  if (setting != nullptr && setting->is_list) {
    list.values = setting->values;
  } else if (setting != nullptr) {
    for (const std::string& item : split(setting->values.front().text, ',')) list.values.push_back({item});
  }
  for (const std::string& item : items) list.values.push_back({item});
  spec.settings.add(std::move(list));
}

}  // namespace

int mpirun_command(const ExecOptions& run, const MpiOptions& mpi) {
  for (const std::string& entry : mpi.environment) {
    if (entry.find('=') == std::string::npos) throw InputError("--env " + entry, "write NAME=VALUE");
  }
  std::vector<std::string> assignments = run.assignments;
  assignments.insert(assignments.end(), {"ranks=" + mpi.ranks, "program=" + run.target});
  SystemSpec spec = read_system("seastar/mpi", assignments);
  if (const std::uint64_t each = ranks_per_node(spec); each > 1) {
    // The system's `ranks` counts nodes.
    const std::uint32_t ranks = spec.nodes.front().count.value_or(1);
    assignments.insert(assignments.end(),
                       {"ranks=" + std::to_string((ranks + each - 1) / each), "node*.ranks=" + std::to_string(ranks)});
    spec = read_system("seastar/mpi", assignments);
  }
  extend_list(spec, "args", run.args);
  extend_list(spec, "env", mpi.environment);
  // As from any mpirun, a run that succeeds shows only what its ranks print, unless results were asked for.
  return run_system(std::move(spec), run, run.out.has_value());
}

}  // namespace weir
