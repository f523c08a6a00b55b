#pragma once

#include <deque>
#include <vector>

#include "kernel/device.hpp"

namespace weir {

// From the destination address to the end of the payload: no preamble, padding or FCS.
using Frame = std::vector<std::uint8_t>;

// The timing of a full-duplex Ethernet, which loses nothing.
class EthernetWire final : public Component {
 public:
  using Component::Component;

  // With padding, the preamble, the FCS and the gap that follows.
  Picos time_for(const Frame& frame) const {
    return bandwidth_->time_for(std::max<std::size_t>(frame.size(), 60) + 24);
  }
  Picos latency() const { return *latency_; }

 private:
  Param<Bandwidth> bandwidth_{*this,
                              "bandwidth",
                              Bandwidth{8ULL * (128 << 20)},
                              "Raw rate in each direction",
                              kPaper,
                              {{{8'000}, 100'000_GBps}}};
  Param<Picos> latency_{
      *this, "latency", 5us, "From one end to the other", assumed("clients behind one switch"), {{Picos{1}, 1s}}};
};

// One end of a wire.
class EthernetPort final : public Device {
 public:
  // Gets each frame when its last byte has arrived.
  using Receiver = std::function<void(Frame)>;

  // It has no parameters and no sockets, so a node may make it as late as in load().
  EthernetPort(const Config& config, Receiver receiver);

  // For --pcap: sees each frame once, with the time at which it starts to leave.
  static inline std::function<void(const Frame&, Picos)> on_departure;

  static void connect(EthernetPort& a, EthernetPort& b, const EthernetWire& wire);
  bool connected() const { return peer_ != nullptr; }

  // Queues a frame behind the others, and returns when it will start to leave. The owner bounds the queue.
  Picos send(Frame frame, Picos earliest = Picos{0});
  // When the frames that are queued have left.
  Picos busy_until() const { return busy_until_; }

 private:
  EthernetPort(const sc_module_name& name, const Config& config, Receiver receiver);
  void deliver();

  Receiver receiver_;
  EthernetPort* peer_ = nullptr;
  const EthernetWire* wire_ = nullptr;
  Picos busy_until_{0};
  std::deque<std::pair<Picos, Frame>> incoming_;
  Timer arrival_{*this, [this] { deliver(); }, Timer::Kind::arrival};

  Counter frames_{*this, "frames", "Frames sent"};
  Counter bytes_{*this, "sent_bytes", "Their bytes, from the destination address to the end of the payload"};
  Counter busy_{*this, "busy_ps", "Time spent sending"};
};

// A node with a wire, whose far end is for some other node to take.
class EthernetJack {
 public:
  virtual ~EthernetJack() = default;

  // Throws an InputError if the wire is taken.
  virtual void plug(EthernetPort& far_end) = 0;
};

// Those of the system that `node` is in, in the order of their IDs. Call it in load().
std::vector<EthernetJack*> ethernet_jacks(const Component& node);

}  // namespace weir
