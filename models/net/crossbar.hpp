#pragma once

#include <map>

#include "net/port.hpp"
#include "net/routing_table.hpp"

namespace weir {

// The part of a switch that forwards packets. Models differ in where packets wait and for how long.
class Crossbar : public Device {
 public:
  static constexpr const char* kKind = "crossbar";
  using Device::Device;

  // Ports are numbered in the order in which they are added.
  Port& add_port(const Config& config);
  std::size_t port_count() const { return ports_.size(); }
  Port& port(std::size_t number) const { return *ports_[number]; }

  // Gives the port for a packet that is bound for another node, or RoutingTable::kNoPort.
  using PortChoice = std::function<std::uint16_t(Packet&, bool has_just_entered)>;
  // If packets `may_overtake` each other, it numbers those that enter the network here.
  void attach(const Attachment& network, PortChoice choose, bool may_overtake = false);

  // Where packets for the switch itself go.
  void set_local_port(std::uint16_t port) { local_port_ = port; }

 protected:
  // Offers a packet whose header has come in at port `from`, and whose route leads out of port `to`. Either take it,
  // to send() it there sooner or later, and return true; or return false, which holds that lane of the input until
  // its offer_again(). Packets of one lane between two ports must stay in order, and no lane may wait for another.
  virtual bool forward(Packet& packet, std::size_t from, std::size_t to) = 0;

  // A packet has left the queue of some port.
  virtual void room_made() = 0;

  // True if forward() is to wait for a packet's last byte.
  virtual bool takes_whole_packets() const { return false; }

 private:
  bool route(Packet& packet, std::size_t from);
  bool divert(Packet& packet, std::size_t from);

  std::vector<std::unique_ptr<Port>> ports_;
  Attachment network_;
  PortChoice choose_;
  bool numbers_packets_ = false;
  std::map<std::tuple<std::size_t, NodeId, Lane>, std::uint64_t> sequences_;  // by input, destination and lane
  std::uint16_t local_port_ = RoutingTable::kNoPort;
  Counter forwarded_{*this, "packets", "Packets forwarded"};
};

}  // namespace weir
