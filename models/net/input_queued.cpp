#include "net/output_allocator.hpp"

namespace weir {
namespace {

// Packets wait in their input's buffer, which has the link's credits for places, and only the first of each lane asks
// for its output: those behind it wait even if theirs is free. An input moves one packet at a time, at the pace at
// which it came, with cut-through. Each lane of an output holds one packet while it waits for a credit.
class InputQueued final : public Crossbar {
 public:
  using Crossbar::Crossbar;

 private:
  bool forward(Packet& packet, std::size_t from, std::size_t to) override {
    if (!std::exchange(granted_, false)) {
      outputs_.add({from, to, packet.lane(), std::max(now(), packet.time_of(0) + *latency_)});
      return false;
    }
    packet.tail += now() - packet.head;
    packet.head = now();
    outputs_.occupy_input(from, packet.tail);
    port(to).send(std::move(packet));
    return true;
  }

  void room_made() override { outputs_.reconsider(); }

  Param<Picos> latency_{*this,
                        "latency",
                        100ns,
                        "From a header's arrival to its departure, at the least",
                        assumed("as in the paper's switch"),
                        {{0ns, 1s}}};
  Slot<Arbiter> arbiter_{*this, "arbiter", "round_robin", assumed("usual in such a switch")};
  OutputAllocator outputs_{*this, *arbiter_, [this](const OutputAllocator::Claim& claim) {
                             granted_ = true;
                             port(claim.input).offer_again(claim.lane);
                           }};
  bool granted_ = false;  // to the packet that is offered next
};

const Registration<InputQueued> kInputQueued{"input_queued", "A queue at each input, with head-of-line blocking"};

}  // namespace
}  // namespace weir
