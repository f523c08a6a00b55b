#include <fmt/format.h>
#include <fmt/ranges.h>
#include <yaml-cpp/yaml.h>

#include "cli/commands.hpp"
#include "cli/files.hpp"
#include "cli/idle_branches.hpp"
#include "cli/undestroyed.hpp"
#include "config/paths.hpp"
#include "plugins/plugins.hpp"
#include "system/system.hpp"

namespace weir {
namespace {

// Prints a system with every parameter spelled out, as a system file that gives the same run.
class ResolvedPrinter {
 public:
  explicit ResolvedPrinter(const System& system) : system_(system) {
    for (const Declaration& param : system.recorded().params)
      blocks_[param.path.substr(0, param.path.find('.'))].push_back(&param);
  }

  std::string print() {
    const SystemSpec& spec = system_.spec();
    const Layout& layout = system_.layout();
    out_ << YAML::BeginMap << YAML::Key << "description" << YAML::Value << spec.description;

    plugins();
    block("sim");
    begin("nodes", YAML::BeginMap);
    for (const std::string& name : layout.names()) block(name);
    if (keeps_plan() && layout.routers() == nullptr) block(*layout.shape().topology()->switches);
    out_ << YAML::EndMap;
    topology();
    begin("links", YAML::BeginSeq);
    for (std::size_t i = 0; i < layout.edges().size(); ++i) {
      const Layout::Edge& edge = layout.edges()[i];
      if (keeps_plan() && edge.is_planned()) continue;
      out_ << YAML::BeginMap << YAML::Key << "between" << YAML::Value << YAML::Flow
           << std::vector{layout.names()[edge.first], layout.names()[edge.second]}
           << YAML::Comment(fmt::format("link{}", i));
      members(fmt::format("link{}", i));
    }
    out_ << YAML::EndSeq;
    groups();
    begin("workloads", YAML::BeginMap);
    for (const NodeSpec& workload : spec.workloads) block(workload.name);
    out_ << YAML::EndMap << YAML::EndMap;
    // Params have done their work by now, so they are only shown.
    std::string text;
    for (const SystemParam& param : spec.params.all())
      text += fmt::format("# {}: {}\n", param.name, YAML::Dump(YAML::Node(param.value.text)));
    return text + out_.c_str();
  }

 private:
  void begin(const std::string& key, YAML::EMITTER_MANIP shape) { out_ << YAML::Key << key << YAML::Value << shape; }

  bool keeps_plan() const { return !system_.layout().shape().switches().empty(); }

  void plugins() {
    if (loaded_plugins().empty()) return;
    begin("plugins", YAML::BeginSeq);
    for (const Plugin& plugin : loaded_plugins())
      out_ << literal(plugin.path) << YAML::Comment("sha256 " + plugin.sha256);
    out_ << YAML::EndSeq;
  }

  // It stays, since it knows routes. One that has lost a link no longer does, and its links are listed as any others.
  void topology() {
    const Layout& layout = system_.layout();
    const Topology* shape = layout.shape().topology();
    if (shape == nullptr) return;
    begin("topology", YAML::BeginMap);
    if (shape->has_switches() && !keeps_plan()) {
      out_ << YAML::Key << "model" << YAML::Value << "wired";
      std::erase_if(blocks_["topology"], [](auto* param) { return !param->path.starts_with("topology.routing"); });
    }
    members("topology");
    begin("set", YAML::BeginMap);
    for (std::size_t i = 0; keeps_plan() && i < layout.edges().size(); ++i) {
      const std::string name = fmt::format("link{}", i);
      if (layout.edges()[i].is_planned() && blocks_.contains(name)) block(name);
    }
    out_ << YAML::EndMap;
  }

  void groups() {
    const Layout& layout = system_.layout();
    if (layout.groups().empty()) return;
    begin("groups", YAML::BeginMap);
    for (const MulticastGroup& group : layout.groups()) {
      begin(group.name, YAML::BeginSeq);
      for (const NodeId member : group.members) out_ << layout.names()[member];
      out_ << YAML::EndSeq;
    }
    out_ << YAML::EndMap;
  }

  void block(const std::string& name) {
    begin(name, YAML::BeginMap);
    members(name);
  }

  void members(const std::string& name) {
    for (const Declaration* param : blocks_[name]) {
      out_ << YAML::Key << param->path.substr(name.size() + 1) << YAML::Value;
      std::vector<std::string> items;
      for (const Value& item : param->items)
        items.push_back(literal(param->unit == "texts" ? item.text : full_path(item)));
      if (param->unit == "texts" || param->unit == "paths") {
        out_ << YAML::Flow << items;
      } else if (const auto fitted = system_.recorded().fitted.find(param->path);
                 fitted != system_.recorded().fitted.end()) {
        out_ << YAML::Flow
             << std::map<std::string, std::string>{{"value", literal(param->value)},
                                                   {"fitted_to", fitted->second.fitted_to}};
      } else {
        out_ << (items.empty() ? literal(param->value) : items.front());
      }
    }
    out_ << YAML::EndMap;
  }

  static std::string full_path(const Value& path) {
    return path.text.empty() || path.text.starts_with("weir:") ? path.text : absolute(resolve(path)).string();
  }

  static std::string literal(const std::string& text) {
    std::string escaped;
    for (const char c : text) escaped.append(c == '$' ? 2 : 1, c);
    return escaped;
  }

  const System& system_;
  std::map<std::string, std::vector<const Declaration*>> blocks_;
  YAML::Emitter out_;
};

}  // namespace

int validate_command(const RunOptions& options) {
  SystemSpec spec = read_system(options.target, options.assignments);
  const std::vector<std::string> mistakes = mistakes_in_idle_branches(options, spec.params);
  auto& system = undestroyed<System>(std::move(spec), System::Options{.record_all = true});
  if (!mistakes.empty()) throw InputError(fmt::to_string(fmt::join(mistakes, "\n")));
  fmt::print("{}\n", ResolvedPrinter(system).print());
  return 0;
}

int files_command(const RunOptions& options) {
  auto& system = undestroyed<System>(read_system(options.target, options.assignments), System::Options{});
  // A model may leave its file unopened until it runs.
  for (const Declaration& param : system.recorded().params) {
    if (param.unit != "path" && param.unit != "paths") continue;
    for (const Value& item : param.items) resolve(item);
  }
  for (const std::filesystem::path& path : resolved_paths()) {
    std::error_code absent;
    if (!exists(path, absent)) continue;
    const std::string line = absolute(path);
    if (line.find('\n') != std::string::npos) throw InputError("cannot list '" + line + "': it has a line break");
    fmt::print("{}\n", line);
  }
  return 0;
}

}  // namespace weir
