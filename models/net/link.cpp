#include "net/link.hpp"

#include "base/registry.hpp"

namespace weir {
namespace {

// Sends a packet without gaps, so one that comes in more slowly than this link starts late enough not to run dry.
// The bandwidth is what is left after line coding; credits take none of it.
class SerialLink final : public Link {
 public:
  using Link::Link;

  Passage pass(const Packet& packet, Picos earliest) const override {
    const Picos duration = bandwidth_->time_for(packet.size());
    const Picos head = std::max(earliest, packet.tail - duration);
    return {head, head + duration, duration};
  }

 private:
  Param<Bandwidth> bandwidth_{*this, "bandwidth", 1_GBps, "In each direction", kPaper, {{{8'000}, 100'000_GBps}}};
};

// Any number of packets pass side by side, each at the pace at which it comes.
class ParallelLink final : public Link {
 public:
  using Link::Link;

  Passage pass(const Packet& packet, Picos earliest) const override {
    return {earliest, std::max(earliest, packet.tail), Picos{0}};
  }
};

const Registration<SerialLink> kSerialLink{"serial", "One packet at a time, at a fixed bandwidth"};
const Registration<ParallelLink> kParallelLink{"parallel", "No bandwidth limit, as inside a crossbar"};

}  // namespace
}  // namespace weir
