#include "suite/inputs.hpp"

#include "base/error.hpp"
#include "config/paths.hpp"
#include "config/system_spec.hpp"

namespace weir {
namespace {

void resolve_all_of(const Case& one) {
  for (const std::string& assignment : one.assignments) resolve({assignment.substr(assignment.find('=') + 1)});
  try {
    const SystemSpec spec = read_system(one.system, one.assignments);
    for (const Value& plugin : spec.plugins) resolve(plugin);
    for (const Setting& setting : spec.settings.all()) {
      for (const Value& value : setting.values) resolve(value);
    }
  } catch (const InputError&) {
    return;  // The case's own run will report it.
  }
}

}  // namespace

std::vector<std::filesystem::path> possible_inputs(const Suite& suite) {
  namespace fs = std::filesystem;
  const fs::path here = fs::current_path();
  const fs::path folder = here / suite.path.parent_path();
  fs::current_path(folder);
  for (const Case& one : suite.cases) resolve_all_of(one);
  fs::current_path(here);

  std::vector<fs::path> inputs{suite.path, suite.baseline};
  // Some were resolved from here and some from there.
  for (const fs::path& path : resolved_paths()) inputs.insert(inputs.end(), {path, folder / path});
  return inputs;
}

}  // namespace weir
