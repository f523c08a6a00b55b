#pragma once

#include "kernel/device.hpp"
#include "net/link.hpp"

namespace weir {

// What one direction of a link does to packets by seeded chance. A datagram suffers it. Any other packet is reliable:
// the far end discards what went wrong, and the link sends it again.
class LinkFaults final : public Component {
 public:
  // `enqueue` puts a packet in the port's queue. Each packet is held back by a random time of up to `jitter`.
  LinkFaults(const Config& config, const Link& link, Picos jitter, std::function<void(Packet)> enqueue);

  // On its way into the queue, where a datagram may be repeated, or wait for the next.
  void admit(Packet packet);
  // On its way onto the wire, where a datagram may be lost or changed.
  void damage(Packet& packet);
  void lose(Packet& packet);
  // The tries of a packet that fail. Where the link's model changes bytes itself, that is no reason.
  unsigned failures(const Packet& packet, bool may_corrupt);

 private:
  // Each has numbers of its own, so that one rate can change and leave the other faults where they were.
  class Chance {
   public:
    Chance(LinkFaults& owner, double rate, const char* counter, const char* description);
    bool strikes();
    void count() { ++strikes_; }

   private:
    double rate_;
    Random random_;
    std::uint64_t spared_;
    Counter strikes_;
  };

  Random random_for(const char* purpose) const;
  void release(Picos earliest);

  const Link& link_;
  const Picos jitter_;
  std::function<void(Packet)> enqueue_;
  Random delays_ = random_for("jitter");
  Random bytes_ = random_for("bytes");
  Chance loss_{*this, link_.fault_rates().loss, "dropped_packets", "Packets that the link lost"};
  Chance corruption_{*this, link_.fault_rates().corruption, "corrupted_packets", "Packets in which it flipped a bit"};
  Chance duplicate_{*this, link_.fault_rates().duplicate, "duplicated_packets", "Packets that it sent twice"};
  Chance reorder_{*this, link_.fault_rates().reorder, "delayed_packets", "Packets that it held back for the next"};
  std::optional<Packet> held_;
  Timer held_timer_;
};

}  // namespace weir
