#pragma once

#include "net/junction.hpp"

namespace weir {

// A device at which packets start and end.
class Endpoint : public Device {
 public:
  using Device::Device;

  Port& port() { return port_; }
  virtual void attach(const Attachment& network) { network_ = network; }
  const Attachment& network() const { return network_; }

  // For other endpoints of its node that are to share its link.
  Junction& junction() {
    if (!junction_) junction_ = std::make_unique<Junction>(*this, port_, network_);
    return *junction_;
  }

 protected:
  // As Port::Receiver.
  virtual bool receive(Packet& packet) = 0;

  // Ends the run with a guest fault: "got <packet> from <sender>, <cause>". Returns true, as the packet is gone.
  bool reject(const Packet& packet, const std::string& cause) {
    simulation().fault({this, std::string("got ") + describe_kind(packet.header.kind) + " from " +
                                  network_.name_of(packet.header.source) + ", " + cause});
    return true;
  }

 private:
  bool sort(Packet& packet) {
    if (is_group(packet.header.destination)) [[unlikely]]
      claim(packet);
    return junction_ && junction_->takes(packet.header) ? junction_->receive(packet) : receive(packet);
  }

  // A frame keeps its group to the end. Any other packet for a group has come by a link with no switch.
  void claim(Packet& packet) const {
    const MulticastGroup* group = network_.group(packet.header.destination);
    if (group == nullptr || !group->has(network_.self)) return;
    // What a NIC's rule has taken from its own host is still on its way out.
    if (packet.steering.ingress == Steering::kFromHost) return;
    if (is_ethernet(packet.header)) packet.header.tag = WEIR_ETHERNET_QUEUE;
    packet.header.destination = network_.self;
    packet.route.members.clear();
  }

  Port port_{child("port"), [this](Packet& packet) { return sort(packet); }};
  Attachment network_;
  std::unique_ptr<Junction> junction_;
};

}  // namespace weir
