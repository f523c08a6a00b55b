#pragma once

#include "net/crossbar.hpp"
#include "net/routes.hpp"

namespace weir {

// A system's network as a whole: its links, and the routes that hold at each time. Switches learn that a link has
// failed or come back a control latency later, as from a subnet manager.
class Fabric {
 public:
  explicit Fabric(Picos control_latency) : control_latency_(control_latency) {}

  const Graph& graph() const { return graph_; }
  NodeId add_node(bool forwards, bool takes_packets) { return graph_.add_node(forwards, takes_packets); }
  // These must be the next ports of the two nodes.
  void connect(NodeId a, Port& port_of_a, NodeId b, Port& port_of_b, const Link& link);
  // Says that some node may keep datagrams from their destinations.
  void expect_losses() { loses_datagrams_ = true; }
  // Once all is connected. Without a topology, routing is minimal.
  void prepare(const Routes::Shape& shape);

  // With every link up.
  const Routes& routes() const { return *routes_; }
  // The two ends of the link that was connected in that place.
  std::array<Port*, 2> ports_of(std::size_t link) const { return links_[link].ports; }
  // By port.
  std::vector<Neighbour> neighbours_of(NodeId node) const;
  // Lets that node's crossbar use the routes.
  void attach(Crossbar& crossbar, const Attachment& network);

 private:
  struct Connection {
    const Link* link;
    std::array<Port*, 2> ports;
  };

  const Routes& present_routes();
  std::uint16_t choose(const Routing::Hop& hop, Packet& packet) const;

  const Picos control_latency_;
  Graph graph_;
  std::vector<std::vector<Port*>> ports_;  // by node
  std::vector<Connection> links_;
  const Routing* routing_ = nullptr;  // Null if it only follows the tables.
  bool may_reorder_ = false;
  bool loses_datagrams_ = false;
  std::optional<Routes> routes_;
  std::set<Picos> route_changes_;
  std::map<Picos, Routes> later_routes_;  // From those times on. They are worked out when first needed.
};

}  // namespace weir
