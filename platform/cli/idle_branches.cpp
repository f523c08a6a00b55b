#include "cli/idle_branches.hpp"

#include <fmt/format.h>

#include "cli/child_output.hpp"
#include "cli/undestroyed.hpp"
#include "config/file_stack.hpp"
#include "config/paths.hpp"
#include "system/system.hpp"

namespace weir {
namespace {

bool is_placed_in(const Yaml& node, const std::string& error) {
  return error.starts_with(node.value.where + ": ") || error.starts_with(node.key_where + ": ") ||
         std::ranges::any_of(node.items, [&](const Yaml& item) { return is_placed_in(item, error); });
}

// SystemC allows one system in a process, so a child builds it. Empty if there is no error.
std::string error_in_building(const std::string& target, const std::vector<std::string>& assignments) {
  return output_of_child([&](int) { undestroyed<System>(read_system(target, assignments), System::Options{}); }).text;
}

}  // namespace

std::vector<std::string> mistakes_in_idle_branches(const RunOptions& options, const SystemParams& params) {
  if (!is_regular_file(find_system({options.target}))) return {};  // a pipe can be read only once
  std::vector<std::string> mistakes;
  const FileStack stack(Value{options.target});
  for (const Yaml& file : stack.files()) {
    if (file.value.where.starts_with((shipped_folder() / "").string())) continue;
    for (const Yaml& branch : FileStack::branches_of(file)) {
      const Condition condition({branch.key, branch.key_where});
      // A negated one names no value with which it would hold.
      if (condition.is_negated || params.holds({branch.key, branch.key_where})) continue;
      std::vector<std::string> assignments = options.assignments;
      assignments.push_back(condition.params.front() + "=" + condition.value);
      const std::string error = error_in_building(options.target, assignments);
      if (is_placed_in(branch, error)) mistakes.push_back(fmt::format("{} (when {})", error, branch.key));
    }
  }
  return mistakes;
}

}  // namespace weir
