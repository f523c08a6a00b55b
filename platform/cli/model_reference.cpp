#include "cli/model_reference.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <set>

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/undestroyed.hpp"
#include "config/paths.hpp"
#include "config/system_spec.hpp"
#include "system/node.hpp"

namespace weir {
namespace {

// Both keep text as text inside a table's cell.
std::string markdown_text(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (std::string_view("\\`*[]<>|&~").find(c) != std::string_view::npos) escaped += '\\';
    escaped += c == '\n' ? ' ' : c;
  }
  return escaped;
}

std::string markdown_code(const std::string& text) {
  return text.empty() || text.find_first_of("`|\n") != std::string::npos ? markdown_text(text) : "`" + text + "`";
}

// Numbered blocks are alike, so "disk0.seek" stands for "disk1.seek".
std::vector<const Declaration*> without_repeats(const std::vector<Declaration>& declarations) {
  std::set<std::string> seen;
  std::vector<const Declaration*> kept;
  for (const Declaration& declaration : declarations) {
    const std::string block = declaration.path.substr(0, declaration.path.find('.'));
    const std::string rest = declaration.path.substr(block.size());
    if (seen.insert(rest.empty() ? block : std::string(without_index(block)) + rest).second)
      kept.push_back(&declaration);
  }
  return kept;
}

void print_markdown_tables(const Recorder& declarations) {
  if (!declarations.params.empty()) {
    fmt::print("\n| parameter | default | values | meaning | origin |\n| --- | --- | --- | --- | --- |\n");
  }
  for (const Declaration* param : without_repeats(declarations.params)) {
    fmt::print("| {} | {} | {} | {} | {} |\n", markdown_code(param->path), markdown_code(param->default_value),
               markdown_text(param->range.empty() ? param->unit : param->range), markdown_text(param->description),
               markdown_text(describe(param->origin)));
  }
  if (!declarations.counters.empty()) fmt::print("\n| counter | unit | meaning |\n| --- | --- | --- |\n");
  for (const Declaration* counter : without_repeats(declarations.counters)) {
    fmt::print("| {} | {} | {} |\n", markdown_code(counter->path), counter->unit, markdown_text(counter->description));
  }
}

void print_markdown_index() {
  fmt::print("\n| kind | models |\n| --- | --- |\n");
  std::map<std::string, std::vector<std::string>> by_kind;
  for (const ModelEntry& model : registered_models()) by_kind[model.kind].push_back(markdown_code(model.name));
  for (const auto& [kind, names] : by_kind) fmt::print("| [{0}](#{0}) | {1} |\n", kind, fmt::join(names, ", "));
}

void print_markdown_system(const std::string& name) {
  const SystemSpec spec = read_system(name, {});
  fmt::print("\n### {}\n\n{}\n", markdown_code(name), markdown_text(spec.description));
  if (!spec.params.all().empty()) fmt::print("\n| param | default | values | meaning |\n| --- | --- | --- | --- |\n");
  for (const SystemParam& param : spec.params.all()) {
    const std::string values = param.choices.empty() ? param.type : fmt::to_string(fmt::join(param.choices, ", "));
    fmt::print("| {} | {} | {} | {} |\n", markdown_code(param.name), markdown_code(param.value.text),
               markdown_text(values), markdown_text(param.description));
  }
}

}  // namespace

Recorder declarations_of(const ModelEntry& model, Component& root) {
  auto& recorder = undestroyed<Recorder>();  // The block goes on pointing at it.
  Component* block = model.create(root.child(model.kind + "_" + model.name).recorded_by(&recorder)).release();
  if (auto* node = dynamic_cast<Node*>(block); node != nullptr && (node->forwards() || node->has_router()))
    node->add_port(node->has_router() ? "x_up" : nullptr);
  return seen_from_inside(recorder);
}

Recorder seen_from_inside(Recorder declarations) {
  for (std::vector<Declaration>* list : {&declarations.params, &declarations.counters}) {
    for (Declaration& each : *list) each.path.erase(0, each.path.find('.') + 1);
  }
  return declarations;
}

std::string describe(Origin origin) {
  return *origin.note == '\0' ? origin.kind : fmt::format("{}: {}", origin.kind, origin.note);
}

int model_reference_command() {
  fmt::print(
      "# Model reference\n\n"
      "`weir models --markdown` writes this page from the models' own declarations, and `toolchain/revalidate models`\n"
      "updates it. `<block>.model` [picks a model](swapping.md). Each is listed with the default models of its inner\n"
      "blocks, and the first of its numbered blocks stands for all. A node can give a block other defaults.\n");
  print_markdown_index();
  auto& options = undestroyed<Recorder>();
  auto& simulation = undestroyed<Simulation>(undestroyed<Settings>(), &options);
  fmt::print("\n## sim\n");
  print_markdown_tables(seen_from_inside(options));

  std::string kind;
  for (const ModelEntry& model : registered_models()) {
    if (std::exchange(kind, model.kind) != model.kind) fmt::print("\n## {}\n", markdown_text(model.kind));
    fmt::print("\n### {}\n\n{}\n", markdown_code(model.kind + "/" + model.name), markdown_text(model.description));
    print_markdown_tables(declarations_of(model, simulation));
  }
  fmt::print("\n## Shipped systems\n");
  for (const std::string& name : shipped_systems()) print_markdown_system(name);
  return 0;
}

}  // namespace weir
