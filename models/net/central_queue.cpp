#include "net/crossbar.hpp"

namespace weir {
namespace {

// Virtual cut-through: a packet goes on one routing latency after its header has come, and waits in a memory that all
// outputs share if its way is busy. Each lane of each output also has one place of its own, so that a blocked lane
// cannot starve the rest. When there is no place, the packet stays at its input and keeps its credit.
class CentralQueue final : public Crossbar {
 public:
  using Crossbar::Crossbar;

 private:
  struct HeldInput {
    Port* port;
    Lane lane;
  };

  bool forward(Packet& packet, Port& from, Port& to) override {
    if (to.queued(packet.lane()) > 0 && shared_places_used() >= *places_) {
      held_inputs_.push_back({&from, packet.lane()});
      return false;
    }
    const Picos shift = packet.time_of(0) - packet.head + *latency_;
    packet.head += shift;
    packet.tail += shift;
    to.send(std::move(packet));
    ++forwarded_;
    return true;
  }

  // Inputs that are refused again keep their order, and one that was served goes to the back.
  void room_made() override {
    std::vector<HeldInput> served;
    for (const HeldInput& input : std::exchange(held_inputs_, {})) {
      const std::uint64_t forwarded_before = forwarded_.value();
      const std::size_t held_before = held_inputs_.size();
      input.port->offer_again(input.lane);
      if (forwarded_.value() == forwarded_before || held_inputs_.size() == held_before) continue;
      served.push_back(held_inputs_.back());
      held_inputs_.pop_back();
    }
    held_inputs_.insert(held_inputs_.end(), served.begin(), served.end());
  }

  std::size_t shared_places_used() const {
    std::size_t used = 0;
    for (const auto& port : ports()) {
      for (std::size_t lane = 0; lane < kLanes; ++lane) {
        used += std::max<std::size_t>(port->queued(static_cast<Lane>(lane)), 1) - 1;
      }
    }
    return used;
  }

  Param<Picos> latency_{*this, "latency", 100ns, "From a header's arrival to its departure", kPaper, {{0ns, 1s}}};
  Param<std::uint32_t> places_{
      *this, "queue", 16, "Packets that the central queue holds", assumed("one for each port"), {{0, 1 << 16}}};
  Counter forwarded_{*this, "packets", "Packets forwarded"};
  std::vector<HeldInput> held_inputs_;
};

const Registration<CentralQueue> kCentralQueue{"central_queue", "Central output queue with virtual cut-through"};

}  // namespace
}  // namespace weir
