#pragma once

#include "base/param.hpp"
#include "net/frames.hpp"

namespace weir {

// What a switch does to a datagram that meets a queue.
class QueuePolicy {
 public:
  // Its parameters and counters are declared on `node`.
  explicit QueuePolicy(Component& node)
      : lossless(node, "lossless", true, "If false, a datagram that meets a full queue is dropped, and does not wait"),
        ecn_threshold(node, "ecn_threshold", 0, "Marks a datagram that meets a queue of so many packets; 0 marks none"),
        dropped_(node, "dropped_packets", "Datagrams that met a full queue"),
        marked_(node, "marked_packets", "Datagrams that it marked as congested") {}

  bool does_anything() const { return !*lossless || *ecn_threshold != 0; }

  // False if it is dropped.
  bool lets_pass(Packet& datagram, std::size_t waiting, bool is_full) {
    if (is_full && !*lossless) {
      ++dropped_;
      return false;
    }
    if (*ecn_threshold == 0 || waiting < *ecn_threshold || is_congested(datagram.header)) return true;
    ++marked_;
    datagram.header.address |= WEIR_CONGESTED;
    mark_congestion(datagram.payload);
    return true;
  }

  Param<bool> lossless;
  Param<std::uint32_t> ecn_threshold;

 private:
  Counter dropped_;
  Counter marked_;
};

}  // namespace weir
