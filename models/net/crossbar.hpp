#pragma once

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

  void attach(const Attachment& network, RoutingTable routes);

  // Where packets for the switch itself go.
  void set_local_port(std::uint16_t port) { local_port_ = port; }

 protected:
  // As Port::Receiver.
  virtual bool forward(Packet& packet, Port& from, Port& to) = 0;

  // A packet has left the queue of some port.
  virtual void room_made() = 0;

  const std::vector<std::unique_ptr<Port>>& ports() const { return ports_; }

 private:
  bool route(Packet& packet, Port& from);

  std::vector<std::unique_ptr<Port>> ports_;
  Attachment network_;
  RoutingTable routes_;
  std::uint16_t local_port_ = RoutingTable::kNoPort;
};

}  // namespace weir
