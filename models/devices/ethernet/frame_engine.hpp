#pragma once

#include "devices/bridge/bridge.hpp"
#include "devices/ethernet/ethernet.hpp"

namespace weir {

// Moves frames between a wire and the memory of any node. It gathers a few frames ahead of the one that is leaving.
class FrameEngine final : public Device, private Engine {
 public:
  FrameEngine(const sc_module_name& name, const Config& config, Bridge& bridge);

  // Without a far end, frames are fetched and go nowhere.
  void plug(EthernetPort& far_end);

  void describe_waits(std::vector<Finding>& findings) const override;

 private:
  struct Outgoing {
    Ending ending;
    std::array<std::vector<std::uint8_t>, 2> pieces = {};
    unsigned missing = 2;
    Picos fetched{0};
  };

  bool take(const Order& order) override;
  std::size_t waiting() const override { return std::max(to_send_.size(), buffers_.size()); }
  void advance();
  void gather(const Order& order);
  void transmit(Outgoing& frame);
  void match();

  static inline const Presets kWire{{"latency", "5 us", assumed("clients behind one switch")},
                                    {"credits", "65536", assumed("Ethernet has none, so they never run out")}};

  Bridge& bridge_;
  Slot<Link> wire_{child("wire").with(kWire), "ethernet", kPaper};
  EthernetPort port_{child("port"), [this](Frame frame) {
                       received_.push_back(std::move(frame));
                       match();
                     }};

  std::deque<Order> to_send_;
  std::deque<Outgoing> gathering_;
  std::deque<Picos> leaving_;  // when each gathered frame starts to
  Timer timer_{*this, [this] { advance(); }};
  std::deque<Order> buffers_;
  std::deque<Frame> received_;

  Param<std::uint32_t> ahead_{
      *this, "frames_ahead", 8, "Frames that it can hold for sending", assumed("a FIFO of 12 KiB"), {{1, 1024}}};
  Counter received_frames_{*this, "received_frames", "Frames that have met a buffer"};
  Counter received_bytes_{*this, "received_bytes", "Their bytes"};
};

// Those of the system that `node` is in, in the order of their nodes' IDs.
std::vector<FrameEngine*> frame_engines(const Component& node);

}  // namespace weir
