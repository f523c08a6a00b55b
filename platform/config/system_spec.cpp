#include "config/system_spec.hpp"

#include <algorithm>
#include <climits>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/error.hpp"
#include "base/quantity.hpp"
#include "base/text.hpp"
#include "config/file_stack.hpp"

namespace weir {
namespace {

// Turns the sections of one file into the spec's lists and settings.
class LayerReader {
 public:
  LayerReader(SystemSpec& spec, int layer) : spec_(spec), layer_(layer) {}

  // In a fixed order, so that `set` overrides the rest wherever it stands.
  void read(const Yaml& body) {
    if (const Yaml* plugins = body.find("plugins")) read_plugins(*plugins);
    if (const Yaml* nodes = body.find("nodes")) read_blocks(*nodes, "node", spec_.nodes);
    if (const Yaml* unlink = body.find("unlink")) read_links(*unlink, true);
    if (const Yaml* links = body.find("links")) read_links(*links, false);
    if (const Yaml* groups = body.find("groups")) read_groups(*groups);
    if (const Yaml* workloads = body.find("workloads")) read_blocks(*workloads, "workload", spec_.workloads);
    if (const Yaml* topology = body.find("topology")) spec_.topology_where = topology->key_where;
    for (const char* block : {"topology", "sim"}) {
      if (const Yaml* found = body.find(block)) add_settings(*found, {block});
    }
    if (const Yaml* set = body.find("set")) add_settings(*set, {});
  }

 private:
  // An empty name, as from a param that is not set, loads nothing.
  void read_plugins(const Yaml& section) {
    for (const Yaml& item : section.list("'plugins'")) {
      const Value path = spec_.params.substitute(item.scalar("a plugin's file"));
      if (!path.text.empty()) spec_.plugins.push_back(path);
    }
  }

  void read_blocks(const Yaml& section, const std::string& what, std::vector<NodeSpec>& blocks) {
    std::map<std::string, std::size_t> known;
    for (const NodeSpec& block : blocks) known.emplace(block.name, known.size());
    for (const Yaml& entry : section.entries("'" + section.key + "'")) {
      check_name(entry.key, entry.key_where);
      const auto [place, is_new] = known.emplace(entry.key, blocks.size());
      if (is_new) blocks.push_back({entry.key, entry.key_where});
      const bool counted = what == "node";
      for (const Yaml& member : entry.entries(fmt::format("the {} '{}'", what, entry.key))) {
        if (counted && member.key == "count") blocks[place->second].count = read_count(entry, member);
      }
      for (Setting& setting : flatten(entry, {entry.key}, counted ? "count" : ""))
        spec_.settings.add(std::move(setting));
    }
  }

  std::uint32_t read_count(const Yaml& node, const Yaml& count) const {
    const Value value = spec_.params.substitute(count.scalar("a count"));
    try {
      if (without_index(node.key) != node.key) throw InputError("a name with a count cannot end in a digit");
      const std::uint32_t number = Quantity<std::uint32_t>::parse(value.text);
      if (number > kMostNodes) throw InputError(fmt::format("{} is past the limit of {} nodes", number, kMostNodes));
      return number;
    } catch (const InputError& error) {
      throw InputError(value.where, fmt::format("{}.count: {}", node.key, error.what()));
    }
  }

  void read_links(const Yaml& section, bool removes) {
    for (const Yaml& link : section.list("'" + section.key + "'")) {
      const Yaml* ends = link.is(Yaml::Shape::map) ? link.find("between") : &link;
      if (ends == nullptr || !ends->is(Yaml::Shape::list) || ends->items.size() != 2) {
        throw InputError(link.value.where, "a link is [a, b], or {between: [a, b]} with its parameters");
      }
      const auto end = [&](std::size_t i) { return spec_.params.substitute(ends->items[i].scalar("a link's end")); };
      spec_.links.push_back(
          {end(0), end(1), ends == &link ? std::vector<Setting>() : flatten(link, {}, "between"), removes});
    }
  }

  // A later file's members replace an earlier one's.
  void read_groups(const Yaml& section) {
    for (const Yaml& entry : section.entries("'groups'")) {
      check_name(entry.key, entry.key_where);
      auto group = std::ranges::find(spec_.groups, entry.key, &GroupSpec::name);
      if (group == spec_.groups.end()) group = spec_.groups.insert(group, GroupSpec());
      *group = {entry.key, entry.key_where, {}};
      for (const Yaml& member : entry.is(Yaml::Shape::list) ? entry.items : std::vector{entry})
        group->members.push_back(spec_.params.substitute(member.scalar("a group's member")));
    }
  }

  void add_settings(const Yaml& map, const std::vector<std::string>& prefix) {
    for (Setting& setting : flatten(map, prefix, "")) spec_.settings.add(std::move(setting));
  }

  // Nested maps and dotted keys mean the same.
  std::vector<Setting> flatten(const Yaml& map, const std::vector<std::string>& prefix, std::string_view except) const {
    std::vector<Setting> settings;
    collect(map, prefix, except, settings);
    std::map<std::vector<std::string>, std::string> seen;
    for (const Setting& setting : settings) {
      const auto [first, is_new] = seen.emplace(setting.key, setting.where);
      if (is_new) continue;
      throw InputError(setting.where,
                       fmt::format("duplicate key '{}'; it is also at {}", fmt::join(setting.key, "."), first->second));
    }
    return settings;
  }

  void collect(const Yaml& map, const std::vector<std::string>& prefix, std::string_view except,
               std::vector<Setting>& settings) const {
    for (const Yaml& entry : map.entries("'" + map.key + "'")) {
      if (!except.empty() && entry.key == except) continue;
      std::vector<std::string> key = prefix;
      for (std::string& part : split(entry.key, '.')) key.push_back(std::move(part));
      if (key.back() == kRulesKey && !entry.is(Yaml::Shape::scalar)) {
        const Value text{entry.flow_text([this](const Value& value) { return spec_.params.substitute(value); }),
                         entry.value.where};
        settings.push_back({.key = key, .values = {text}, .where = entry.key_where, .layer = layer_});
        continue;
      }
      if (entry.is(Yaml::Shape::map) && !entry.is_fitted()) {
        collect(entry, key, "", settings);
        continue;
      }
      if (key.size() == 1 && map.key == "set") {
        throw InputError(entry.key_where, fmt::format("'set' takes paths such as switch0.cpu.clock; give '{}' a new "
                                                      "default under 'params'",
                                                      entry.key));
      }
      Setting setting{
          .key = key, .values = {}, .is_list = entry.is(Yaml::Shape::list), .where = entry.key_where, .layer = layer_};
      if (!setting.is_list) setting.values.push_back(spec_.params.substitute(entry.perhaps_fitted("a setting")));
      for (const Yaml& item : setting.is_list ? entry.items : std::vector<Yaml>())
        setting.values.push_back(spec_.params.substitute(item.scalar("a list's item")));
      settings.push_back(std::move(setting));
    }
  }

  SystemSpec& spec_;
  int layer_;
};

// Reads the branch as if its condition held, and throws the outcome away. Only models can check the rest.
void check_form_of_idle(const Yaml& branch, const SystemParams& params) {
  SystemSpec trial;
  trial.params = params;
  const Condition condition({branch.key, branch.key_where});
  if (!condition.is_negated) trial.params.assign(condition.params.front(), {condition.value, branch.key_where});
  trial.params.settle();
  LayerReader(trial, 0).read(branch);
}

}  // namespace

void apply_assignments(SystemSpec& spec, const std::vector<std::string>& assignments) {
  for (const std::string& assignment : assignments) {
    const std::string where = "--set " + assignment;
    const std::size_t equals = assignment.find('=');
    if (equals == std::string::npos) throw InputError(where, "write KEY=VALUE");
    const std::string key(trim(assignment.substr(0, equals)));
    const Value value{assignment.substr(equals + 1), where};
    if (key.find('.') == std::string::npos) {
      spec.params.assign(key, value);
    } else {
      spec.settings.add({.key = split(key, '.'), .values = {value}, .where = where, .layer = INT_MAX});
    }
  }
}

bool system_has_param(const Value& name_or_path, const std::string& param) {
  return std::ranges::count(FileStack(name_or_path).params().all(), param, &SystemParam::name) != 0;
}

SystemSpec read_system(const std::string& name_or_path, const std::vector<std::string>& assignments) {
  const FileStack stack(Value{name_or_path});
  SystemSpec spec;
  spec.params = stack.params();
  apply_assignments(spec, assignments);
  spec.params.settle();

  int layer = 0;
  for (const Yaml& file : stack.files()) {
    if (const Yaml* description = file.find("description"))
      spec.description = description->scalar("'description'").text;
    LayerReader(spec, ++layer).read(file);
    for (const Yaml& branch : FileStack::branches_of(file)) {
      branch.allow_only("a branch of 'when'", kSystemSections);
      if (spec.params.holds({branch.key, branch.key_where})) {
        LayerReader(spec, ++layer).read(branch);
      } else {
        check_form_of_idle(branch, spec.params);
      }
    }
  }
  if (spec.nodes.empty()) throw InputError(stack.files().back().value.where, "the system has no nodes");
  return spec;
}

}  // namespace weir
