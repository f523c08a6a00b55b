#pragma once

#include "net/port.hpp"

namespace weir {

// From the destination address to the end of the payload: no preamble, padding or FCS.
using Frame = std::vector<std::uint8_t>;

// A port that carries frames. It takes each one when its last byte has arrived.
class EthernetPort {
 public:
  EthernetPort(const Config& config, std::function<void(Frame)> receiver)
      : port_(config, [receiver = std::move(receiver)](Packet& packet) {
          receiver(std::move(packet.payload));
          return true;
        }) {
    port_.offer_whole_packets();
  }

  Port& port() { return port_; }

  // Queues a frame behind the others, and returns when it will start to leave. The owner bounds the queue.
  Picos send(Frame frame, Picos earliest = Picos{0}) {
    Packet packet{.payload = std::move(frame)};
    packet.header.kind = WEIR_KIND_FRAME;
    const Picos start = packet.head = packet.tail = start_after(std::max(earliest, now()), port_.free_again()).time;
    port_.send(std::move(packet));
    return start;
  }

 private:
  Port port_;
  Counter frames_{port_, "frames", "Frames sent", [this] { return port_.packets(); }};
};

}  // namespace weir
