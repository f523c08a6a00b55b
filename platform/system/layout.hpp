#pragma once

#include "config/system_spec.hpp"
#include "net/routes.hpp"
#include "system/router_topology.hpp"

namespace weir {

// A system's nodes and links one by one, with counts, globs and the topology expanded.
class Layout {
 public:
  struct Edge {
    NodeId first;
    NodeId second;
    std::string where;
    const std::vector<Setting>* settings = nullptr;  // Null if the topology has made it.

    bool is_planned() const { return settings == nullptr; }
  };

  // `topology` may be null. Nodes' configurations are the children of `root`.
  Layout(const SystemSpec& spec, Topology* topology, Component& root);

  // By ID.
  const std::vector<std::string>& names() const { return names_; }
  const std::string& where(NodeId node) const { return places_[node]; }
  const std::vector<Edge>& edges() const { return edges_; }
  const Routes::Shape& shape() const { return shape_; }

  // Null unless the topology is one.
  const RouterTopology* routers() const { return dynamic_cast<const RouterTopology*>(shape_.topology()); }
  // Nodes that the system names, or that are switches: all but spare routers, which come last.
  std::size_t size_without_spares() const { return names_.size() - spares_; }

  std::size_t degree(NodeId node) const { return degrees_[node]; }
  // Whether a link other than those of a mesh leads to it, or to its mesh.
  bool is_linked(NodeId node) const {
    return routers() != nullptr && shape_.contains(node) ? is_mesh_linked_ : degree(node) != 0;
  }
  std::optional<NodeId> find(const std::string& name) const;
  // A node or a multicast group.
  std::optional<NodeId> find_destination(const std::string& name) const;
  const std::vector<MulticastGroup>& groups() const { return groups_; }
  void join_ethernet(std::set<NodeId> nodes);

  // A name, a glob or a name without its index. Throws if nothing matches.
  std::vector<NodeId> matching(const Value& pattern) const;

 private:
  void add(const std::string& name, const std::string& where);
  void add_topology(const SystemSpec& spec, Topology& topology);
  void add_mesh(RouterTopology& mesh, const std::string& where, Component& root);
  void add_plan(const Topology::Plan& plan, const std::vector<NodeId>& ids, const std::string& where);
  void remove_links(const LinkSpec& link);
  void add_links(const LinkSpec& link);
  void add_group(const GroupSpec& group);

  std::vector<std::string> names_;
  std::vector<MulticastGroup> groups_;
  std::vector<std::string> places_;
  std::map<std::string, NodeId> ids_;
  std::vector<Edge> edges_;
  std::vector<std::uint32_t> degrees_;
  bool is_mesh_linked_ = false;
  std::size_t spares_ = 0;
  Routes::Shape shape_;
};

}  // namespace weir
