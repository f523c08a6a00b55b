#pragma once

#include <optional>

#include "config/system_params.hpp"

namespace weir {

// One node, or with a count the nodes <name>0, <name>1 and so on.
struct NodeSpec {
  std::string name;
  std::string where = {};
  std::optional<std::uint32_t> count = {};
};

// Either end may be a glob, which gives a link for each match.
struct LinkSpec {
  Value first;
  Value second;
  std::vector<Setting> settings = {};  // their keys lack the link's name, which it gets once globs are expanded
  bool removes = false;                // it takes away the earlier links between these nodes
};

// A multicast group. Each member may be a glob.
struct GroupSpec {
  std::string name;
  std::string where;
  std::vector<Value> members;
};

// What a system file says, after `extend`, params and the command line. No model has seen it yet.
struct SystemSpec {
  std::string description;
  SystemParams params;
  std::vector<Value> plugins;
  std::vector<NodeSpec> nodes;
  std::vector<LinkSpec> links;
  std::optional<std::string> topology_where;  // if it has one
  std::vector<GroupSpec> groups;
  std::vector<NodeSpec> workloads;
  Settings settings;
};

// The one parameter that is a list of maps. It reaches its model as one value, in YAML's flow style.
inline constexpr const char* kRulesKey = "rules";

inline constexpr std::uint32_t kMostNodes = 32'768;

// `assignments` are the KEY=VALUE texts of --set.
SystemSpec read_system(const std::string& name_or_path, const std::vector<std::string>& assignments);

bool system_has_param(const Value& name_or_path, const std::string& param);

// For a system that was described in code.
void apply_assignments(SystemSpec& spec, const std::vector<std::string>& assignments);

}  // namespace weir
