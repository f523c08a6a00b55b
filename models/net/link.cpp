#include "net/link.hpp"

#include <algorithm>

#include "base/model_error.hpp"
#include "base/registry.hpp"

namespace weir {
namespace {

// Sends a packet without gaps. The bandwidth is what is left after line coding; credits take none of it.
class SerialLink final : public Link {
 public:
  using Link::Link;

  Passage pass(const Packet& packet, Picos earliest) const override {
    return whole_in(bandwidth_->time_for(packet.size()), packet, earliest);
  }

 private:
  Param<Bandwidth> bandwidth_{*this, "bandwidth", 1_GBps, "In each direction", kPaper, {{{8'000}, 100'000_GBps}}};
};

const Registration<SerialLink> kSerialLink{"serial", "One packet at a time, at a fixed bandwidth"};
const Registration<ParallelLink> kParallelLink{"parallel", "No bandwidth limit, as inside a crossbar"};

}  // namespace

Link::Link(const Config& config, Picos least_latency)
    : Component(config),
      latency_(*this, "latency", 25ns, "Time of flight", assumed("five metres of cable"), {{least_latency, 1s}}) {
  if (*down_at_ == "never") {
    if (*down_for_ != 0ns) down_for_.reject("it needs a time in down_at");
    return;
  }
  try {
    fails_at_ = Quantity<Picos>::parse(*down_at_);
  } catch (const InputError& error) {
    down_at_.reject(error.what());
  }
  if (fails_at_ > 24h) down_at_.reject("it must be within a day, or 'never'");
}

// A switch takes a credit when it books a packet, which is its own latency before the packet leaves.
std::uint32_t Link::credits() const {
  constexpr Picos kSwitchLatency = 100ns;
  constexpr std::int64_t kLeast = 4;
  constexpr std::int64_t kMost = 1 << 16;
  if (*credits_ != 0) return *credits_;
  Picos each{0};
  try {
    each = ask(*this, &Link::pass, Packet{.payload = std::vector<std::uint8_t>(WEIR_MIN_MTU)}, Picos{0}).busy;
  } catch (const ModelError&) {
    return kLeast;  // The run reports a faulty model, at its first packet.
  }
  return each <= Picos{0} ? kLeast : std::clamp((2 * latency() + kSwitchLatency) / each + 3, kLeast, kMost);
}

}  // namespace weir
