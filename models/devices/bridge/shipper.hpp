#pragma once

#include <deque>
#include <map>

#include "devices/bridge/packets.hpp"
#include "memory/dma.hpp"
#include "net/port.hpp"

namespace weir {

// Bytes on their way out of a bridge, from its node's memory or from a device.
struct Shipment {
  Place to;
  std::uint32_t length;
  std::uint32_t from = 0;                // an address in memory, if there are no `bytes`
  std::vector<std::uint8_t> bytes = {};  // a device's
  std::uint8_t kind = WEIR_KIND_REMOTE_WRITE;
  Ending ending = {};
  std::function<void()> left = {};  // must not ship anything itself
};

// Cuts shipments into packets. Destinations take turns, and each gets its shipments in order. Memory is read in short
// bursts, each at its own time, so that a long packet does not keep the cores off the memory bus.
class Shipper {
 public:
  // `emit` sends a packet, also to the node itself. The parameter and the counter belong to `owner`.
  Shipper(Device& owner, Dma& dma, const Port& port, const Attachment& network, std::function<void(Packet)> emit)
      : owner_(owner), dma_(dma), port_(port), network_(network), emit_(std::move(emit)) {}

  void add(Shipment shipment);
  // Call it when the port has room.
  void pump();

  std::size_t waiting() const { return waiting_; }
  std::uint64_t read_bytes() const { return read_bytes_.value(); }
  std::uint64_t buffer_bytes() const { return buffer_->count; }

 private:
  struct Route {
    std::deque<Shipment> shipments;
    std::uint32_t sent = 0;  // of the first
  };

  bool begin_packet(const Route& route);
  bool fill_packet(const Route& route);
  void end_packet(Route& route);

  Device& owner_;
  Dma& dma_;
  const Port& port_;
  const Attachment& network_;
  std::function<void(Packet)> emit_;

  std::map<std::uint32_t, Route> routes_;
  std::deque<Route*> turns_;
  std::size_t waiting_ = 0;
  std::optional<Packet> packet_;  // of the route whose turn it is
  std::size_t filled_ = 0;
  std::deque<std::pair<Picos, std::size_t>> bursts_;  // when each is over, and its bytes
  std::size_t burst_bytes_ = 0;
  Timer timer_{owner_, [this] { pump(); }};

  Param<Bytes> buffer_{owner_,
                       "buffer",
                       1_KiB,
                       "Data on its way from memory, and as much on its way there",
                       assumed("enough to hide the memory's latency"),
                       {{64_B, 64_KiB}}};
  Counter read_bytes_{owner_, "read_bytes", "Data read from this node's memory for copies and for other nodes"};
};

}  // namespace weir
