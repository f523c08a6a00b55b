#include "base/registry.hpp"
#include "net/link.hpp"

namespace weir {
namespace {

// Sends each packet as a frame, with padding to the least size, a preamble, an FCS and a gap.
class EthernetLink final : public Link {
 public:
  using Link::Link;

  Passage pass(const Packet& packet, Picos earliest) const override {
    constexpr std::size_t kLeastFrame = 60;
    constexpr std::size_t kAroundFrame = 24;
    return whole_in(bandwidth_->time_for(std::max(packet.size(), kLeastFrame) + kAroundFrame), packet, earliest);
  }

 private:
  Param<Bandwidth> bandwidth_{*this,
                              "bandwidth",
                              Bandwidth{8ULL * (128 << 20)},
                              "Raw rate in each direction",
                              kPaper,
                              {{{8'000}, 100'000_GBps}}};
};

const Registration<EthernetLink> kEthernetLink{"ethernet", "A serial link with the overhead of Ethernet's frames"};

}  // namespace
}  // namespace weir
