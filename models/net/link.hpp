#pragma once

#include "base/param.hpp"
#include "net/packet.hpp"

namespace weir {

// The timing of a full-duplex link. It has no state: each of its two ports keeps that of its own direction.
class Link : public Component {
 public:
  static constexpr const char* kKind = "link";
  using Component::Component;

  // One packet at the sending end.
  struct Passage {
    Picos head;
    Picos tail;
    Picos busy;  // how long it keeps other packets out
  };

  // For a packet that may start at `earliest`.
  virtual Passage pass(const Packet& packet, Picos earliest) const = 0;

  Picos latency() const { return *latency_; }
  std::uint32_t credits() const { return *credits_; }

 private:
  Param<Picos> latency_{*this, "latency", 25ns, "Time of flight", assumed("five metres of cable"), {{Picos{1}, 1s}}};
  Param<std::uint32_t> credits_{*this,
                                "credits",
                                4,
                                "Packets that the receiver has room for, in each lane",
                                assumed("enough to keep a short link full"),
                                {{1, 4096}}};
};

}  // namespace weir
