#pragma once

#include "base/param.hpp"
#include "net/port.hpp"

namespace weir {

// Reads packets out of the data buffers into the fabric, one at a time.
class SendUnit : public Component {
 public:
  SendUnit(const Config& config, Port& port) : Component(config), port_(port) {}

  bool has_room(Lane lane) const { return port_.queued(lane) == 0; }

  // The payload's last byte is in its buffer at `complete`. Returns when the buffer has been read.
  Picos send(Packet&& packet, Picos complete) {
    packet.head = start_after(now(), Moment{busy_until_, {this, "an earlier packet"}}).time;
    busy_until_ = packet.head + bandwidth_->time_for(packet.size());
    const Picos tail = packet.tail = std::max(busy_until_, complete);
    busy_ += (busy_until_ - packet.head).count();
    ++packets_;
    bytes_ += packet.payload.size();
    port_.send(std::move(packet));
    return tail;
  }

 private:
  Port& port_;
  Picos busy_until_{0};
  Param<Bandwidth> bandwidth_{
      *this, "bandwidth", 4_GBps, "Rate out of the buffers", assumed("eight bytes a cycle"), {{{8'000}, 100'000_GBps}}};
  Counter packets_{*this, "packets", "Packets sent by handlers"};
  Counter bytes_{*this, "payload_bytes", "Bytes in them"};
  Counter busy_{*this, "busy_ps", "Time spent reading them out"};
};

}  // namespace weir
