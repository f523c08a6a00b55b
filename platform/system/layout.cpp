#include "system/layout.hpp"

#include <fmt/format.h>
#include <numeric>
#include <set>

#include "base/text.hpp"

namespace weir {

Layout::Layout(const SystemSpec& spec, Topology* topology, Component& root) : shape_(topology) {
  auto* mesh = dynamic_cast<RouterTopology*>(topology);
  const bool has_switches = topology != nullptr && topology->has_switches();
  const std::string generated = mesh != nullptr ? RouterTopology::kSpares : has_switches ? *topology->switches : "";
  for (const NodeSpec& node : spec.nodes) {
    if (mesh != nullptr && node.count && node.name == generated)
      throw InputError(node.where, fmt::format("'{}' is taken, and cannot name a node on a mesh", node.name));
    if (has_switches && without_index(node.name) == generated) continue;
    if (!node.count) add(node.name, node.where);
    for (std::uint32_t i = 0; i < node.count.value_or(0); ++i) add(node.name + std::to_string(i), node.where);
  }
  if (mesh != nullptr) {
    add_mesh(*mesh, spec.topology_where.value_or(""), root);
  } else if (has_switches) {
    add_topology(spec, *topology);
  }
  for (const LinkSpec& link : spec.links) link.removes ? remove_links(link) : add_links(link);
  for (const GroupSpec& group : spec.groups) add_group(group);
  // A system's own links have the same numbers with a mesh as without.
  if (mesh != nullptr) std::ranges::stable_partition(edges_, std::not_fn(&Edge::is_planned));
  degrees_.resize(names_.size());
  for (const Edge& edge : edges_) {
    for (const NodeId end : {edge.first, edge.second}) {
      ++degrees_[end];
      is_mesh_linked_ |= !edge.is_planned() && shape_.contains(end);
    }
  }
}

// A name that comes again only adds settings, as `host3` may beside a group of hosts.
void Layout::add(const std::string& name, const std::string& where) {
  if (!ids_.emplace(name, names_.size()).second) return;
  if (size_without_spares() == kMostNodes)
    throw InputError(where, fmt::format("the system is past the limit of {} nodes", kMostNodes));
  if (name == "sim" || name == "topology" || without_index(name) == "link") {
    throw InputError(where, fmt::format("'{}' is taken, and cannot name a node", name));
  }
  names_.push_back(name);
  places_.push_back(where);
}

void Layout::add_topology(const SystemSpec& spec, Topology& topology) {
  const std::string& group = *topology.switches;
  const auto declared =
      std::find_if(spec.nodes.begin(), spec.nodes.end(), [&](const auto& node) { return node.name == group; });
  if (declared == spec.nodes.end())
    throw InputError(spec.topology_where.value_or(""),
                     fmt::format("the topology needs an entry '{}' in 'nodes', for its switches", group));
  if (declared->count) throw InputError(declared->where, "the topology decides the count of these switches");

  std::vector<NodeId> ids(topology.nodes->empty() ? names_.size() : 0);
  std::iota(ids.begin(), ids.end(), 0);
  for (const Value& pattern : *topology.nodes) {
    for (const NodeId node : matching(pattern)) ids.push_back(node);
  }
  if (ids.empty()) throw InputError(declared->where, "the topology has no nodes to join");
  const Topology::Plan plan = topology.plan(ids.size());
  const std::size_t ends = ids.size();
  for (std::size_t i = 0; i < plan.switches; ++i) {
    ids.push_back(static_cast<NodeId>(names_.size()));
    add(group + std::to_string(i), declared->where);
  }
  shape_ = Routes::Shape(&topology, {ids.begin() + static_cast<std::ptrdiff_t>(ends), ids.end()});
  add_plan(plan, ids, declared->where);
}

void Layout::add_mesh(RouterTopology& mesh, const std::string& where, Component& root) {
  std::vector<NodeId> ids;
  for (std::size_t node = 0; node < names_.size(); ++node) {
    if (mesh.joins(root.child(names_[node]))) ids.push_back(node);
  }
  const Topology::Plan plan = mesh.plan(ids.size());
  if (names_.size() + plan.switches >= WEIR_GROUP(0))
    throw InputError(where, "the system has too many nodes and routers");
  for (; spares_ < plan.switches; ++spares_) {
    names_.push_back(RouterTopology::kSpares + std::to_string(ids.size()));
    places_.push_back(where);
    ids.push_back(ids_[names_.back()] = names_.size() - 1);
  }
  add_plan(plan, ids, where);
  shape_ = Routes::Shape(&mesh, std::move(ids));
}

void Layout::add_plan(const Topology::Plan& plan, const std::vector<NodeId>& ids, const std::string& where) {
  for (const auto& [below, above] : plan.links) {
    if (std::max(below, above) >= ids.size() || below == above)
      throw InputError(fmt::format("the topology has a link from {} to {}, among {} nodes", below, above, ids.size()));
    edges_.push_back({ids[below], ids[above], where});
  }
}

void Layout::remove_links(const LinkSpec& link) {
  const std::vector<NodeId> firsts = matching(link.first);
  const std::vector<NodeId> seconds = matching(link.second);
  const auto joins = [&](NodeId a, NodeId b) {
    return std::ranges::binary_search(firsts, a) && std::ranges::binary_search(seconds, b);
  };
  const auto goes = [&](const Edge& edge) {
    if (!joins(edge.first, edge.second) && !joins(edge.second, edge.first)) return false;
    if (edge.is_planned() && routers() != nullptr)
      throw InputError(link.first.where, "a mesh keeps its links; to do without one, set its down_at to 0 ns");
    if (edge.is_planned()) shape_ = Routes::Shape(shape_.topology());  // The topology's own routes may need that link.
    return true;
  };
  if (std::erase_if(edges_, goes) == 0) throw InputError(link.first.where, "there is no such link to remove");
}

void Layout::add_links(const LinkSpec& link) {
  constexpr std::size_t kMostLinks = 8 * std::size_t{kMostNodes};
  const std::vector<NodeId> seconds = matching(link.second);
  const std::size_t before = edges_.size();
  for (const NodeId first : matching(link.first)) {
    for (const NodeId second : seconds) {
      if (first != second) edges_.push_back({first, second, link.first.where, &link.settings});
    }
    if (edges_.size() > kMostLinks)
      throw InputError(link.first.where, fmt::format("the system is past the limit of {} links", kMostLinks));
  }
  if (edges_.size() == before) throw InputError(link.first.where, "a node cannot be linked to itself");
}

void Layout::add_group(const GroupSpec& group) {
  if (find(group.name)) throw InputError(group.where, fmt::format("'{}' is also a node's name", group.name));
  std::set<NodeId> members;
  for (const Value& pattern : group.members)
    std::ranges::copy(matching(pattern), std::inserter(members, members.end()));
  if (group.name == MulticastGroup::kEthernet) return join_ethernet(std::move(members));
  const auto place = std::ranges::find(groups_, WEIR_ETHERNET, &MulticastGroup::id);
  const auto id = static_cast<NodeId>(WEIR_GROUP(place - groups_.begin()));
  if (id == WEIR_ETHERNET)
    throw InputError(group.where, fmt::format("the system is past the limit of {} groups", WEIR_MAX_GROUPS));
  groups_.insert(place, {id, group.name, {members.begin(), members.end()}});
}

void Layout::join_ethernet(std::set<NodeId> nodes) {
  if (groups_.empty() || groups_.back().id != WEIR_ETHERNET)
    groups_.push_back({WEIR_ETHERNET, MulticastGroup::kEthernet, {}});
  std::vector<NodeId>& members = groups_.back().members;
  nodes.insert(members.begin(), members.end());
  members.assign(nodes.begin(), nodes.end());
}

std::optional<NodeId> Layout::find_destination(const std::string& name) const {
  const auto group = std::ranges::find(groups_, name, &MulticastGroup::name);
  return group != groups_.end() ? group->id : find(name);
}

std::optional<NodeId> Layout::find(const std::string& name) const {
  const auto found = ids_.find(name);
  return found == ids_.end() ? std::nullopt : std::optional(found->second);
}

std::vector<NodeId> Layout::matching(const Value& pattern) const {
  if (const std::optional<NodeId> exact = find(pattern.text)) return {*exact};
  std::vector<NodeId> nodes;
  for (std::size_t node = 0; node < names_.size(); ++node) {
    if (without_index(names_[node]) == pattern.text || glob_matches(pattern.text, names_[node])) nodes.push_back(node);
  }
  if (!nodes.empty()) return nodes;
  throw InputError(pattern.where,
                   fmt::format("the system has no node '{}'{}", pattern.text, suggest(pattern.text, names_)));
}

}  // namespace weir
