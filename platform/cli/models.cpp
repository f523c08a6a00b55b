#include <array>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/model_reference.hpp"
#include "cli/undestroyed.hpp"
#include "config/paths.hpp"
#include "config/system_spec.hpp"
#include "kernel/simulation.hpp"

namespace weir {
namespace {

void list_everything() {
  std::string kind;
  for (const ModelEntry& model : registered_models()) {
    if (std::exchange(kind, model.kind) != model.kind) fmt::print("{}\n", model.kind);
    fmt::print("  {:<24}{}\n", model.name, model.description);
  }
  fmt::print("shipped systems\n");
  for (const std::string& name : shipped_systems()) fmt::print("  {:<24}{}\n", name, read_system(name, {}).description);
  fmt::print(
      "\n'weir models NAME' gives the parameters and counters of a model or kind, and KIND/NAME picks one of\n"
      "several with one name. 'weir models sim' gives those of the run.\n");
}

void describe_system(const std::string& name, const std::vector<std::string>& assignments) {
  const SystemSpec spec = read_system(name, assignments);
  fmt::print("{}: {}\n\nparams\n", name, spec.description);
  for (const SystemParam& param : spec.params.all()) {
    fmt::print("  {} = {}  [{}]\n      {}\n", param.name, param.value.text,
               param.choices.empty() ? param.type : fmt::to_string(fmt::join(param.choices, ", ")), param.description);
  }
}

void print_declarations(const Recorder& recorder) {
  if (!recorder.params.empty()) fmt::print("\nparameters\n");
  for (const Declaration& param : recorder.params) {
    const std::string origin = describe(param.origin);
    fmt::print("  {} = {}  [{}{}{}]\n      {}{}\n", param.path, param.value, param.unit,
               param.range.empty() ? "" : ": ", param.range, param.description,
               origin.empty() ? "" : " (" + origin + ")");
  }
  if (!recorder.counters.empty()) fmt::print("\ncounters\n");
  for (const Declaration& counter : recorder.counters) {
    fmt::print("  {}  [{}]\n      {}\n", counter.path, counter.unit, counter.description);
  }
}

}  // namespace

int models_command(const std::string& name, const std::vector<std::string>& assignments) {
  if (name.empty()) {
    if (!assignments.empty()) throw InputError("--set needs the name of the model to apply it to");
    list_everything();
    return 0;
  }
  std::vector<std::string> known = shipped_systems();
  if (std::find(known.begin(), known.end(), name) != known.end()) {
    describe_system(name, assignments);
    return 0;
  }

  // --set picks what goes in a model's slots, by keys from inside it.
  auto& spec = undestroyed<SystemSpec>();
  std::vector<std::string> inside = assignments;
  for (std::string& assignment : inside) assignment.insert(0, "*.");
  apply_assignments(spec, inside);
  Recorder options;
  auto& simulation = undestroyed<Simulation>(spec.settings, &options);
  bool found = name == "sim";
  if (found) print_declarations(seen_from_inside(options));
  known.emplace_back("sim");
  for (const ModelEntry& model : registered_models()) {
    const std::array names{model.name, model.kind, model.kind + "/" + model.name};
    for (const std::string& each : names) {
      if (std::find(known.begin(), known.end(), each) == known.end()) known.push_back(each);
    }
    if (std::find(names.begin(), names.end(), name) == names.end()) continue;
    const Recorder recorder = declarations_of(model, simulation);
    fmt::print("{}{} ({}): {}\n", std::exchange(found, true) ? "\n" : "", model.name, model.kind, model.description);
    print_declarations(recorder);
  }
  if (!found)
    throw InputError(
        fmt::format("there is no model '{}'{}\nA node's fixed parts, such as its CPUs, are described with the node.",
                    name, suggest(name, known)));
  spec.settings.check_all_used({});
  return 0;
}

}  // namespace weir
