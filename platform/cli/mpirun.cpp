#include "cli/mpirun.hpp"

#include <climits>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "config/system_spec.hpp"

namespace weir {
namespace {

// Adds to the list that the system, or a --set, gives every node.
void extend_list(SystemSpec& spec, const std::string& name, const std::vector<std::string>& items) {
  if (items.empty()) return;
  Setting list{.key = {"node*", name}, .values = {}, .is_list = true, .layer = INT_MAX};
  int layer = 0;
  for (const Setting* setting : spec.settings.starting_at("node0")) {
    if (setting->key.back() != name || setting->layer < layer) continue;
    layer = setting->layer;
    list.values = setting->values;
    if (setting->is_list) continue;
    list.values.clear();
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
  extend_list(spec, "args", run.args);
  extend_list(spec, "env", mpi.environment);
  // As from any mpirun, a run that succeeds shows only what its ranks print, unless results were asked for.
  return run_system(std::move(spec), run, run.out.has_value());
}

}  // namespace weir
