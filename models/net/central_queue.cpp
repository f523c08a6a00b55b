#include "net/output_allocator.hpp"

namespace weir {
namespace {

// A packet whose way is busy waits in a memory that all outputs share. Each lane of each output also has one place of
// its own, so that a blocked lane cannot starve the rest. When there is no place, the packet stays at its input and
// keeps its credit. The arbiter picks which input's packet an output sends next, and which input gets a free place.
class OutputQueued : public Crossbar {
 public:
  using Crossbar::Crossbar;

 protected:
  // Moves the packet's times on to when it could leave.
  virtual void delay(Packet& packet) const = 0;
  // False if a packet can be ready before one whose header came earlier.
  virtual bool is_ready_in_order() const { return true; }
  virtual std::size_t shared_places() const = 0;

  static void cut_through(Packet& packet, Picos latency) {
    const Picos shift = packet.time_of(0) - packet.head + latency;
    packet.head += shift;
    packet.tail += shift;
  }

 private:
  struct HeldInput {
    Arbiter::Request request;
    std::size_t output;
    Lane lane;
  };

  bool forward(Packet& packet, std::size_t from, std::size_t to) override {
    const Lane lane = packet.lane();
    if (!packet.steering.has_place && is_full(to, lane)) {
      held_inputs_.push_back({{from, now()}, to, lane});
      return false;
    }
    delay(packet);
    if (arbiter_->is_first_come() && is_ready_in_order()) {
      port(to).send(std::move(packet));  // The port's own queue does the same, with fewer events.
    } else {
      outputs_.add({from, to, lane, packet.head, std::move(packet)});
    }
    return true;
  }

  void room_made() override {
    outputs_.reconsider();
    while (!held_inputs_.empty() && admit_one()) continue;
  }

  // The inputs contend for a shared place if there is one, and otherwise for an output's own.
  bool admit_one() {
    const bool is_shared = has_shared_place();
    const auto first = std::ranges::find_if(
        held_inputs_, [&](const HeldInput& held) { return is_shared || waiting(held.output, held.lane) == 0; });
    if (first == held_inputs_.end()) return false;

    std::vector<Arbiter::Request> requests;
    std::vector<decltype(held_inputs_)::iterator> rivals;
    for (auto held = first; held != held_inputs_.end(); ++held) {
      if (!is_shared && (held->output != first->output || held->lane != first->lane)) continue;
      requests.push_back(held->request);
      rivals.push_back(held);
    }
    // Places are numbered after the outputs.
    const std::size_t place = is_shared ? 0 : 1 + outputs_.resource_of(first->output, first->lane);
    const auto winner = rivals[arbiter_->arbitrate(port_count() * kLanes + place, requests)];
    const HeldInput admitted = *winner;
    held_inputs_.erase(winner);
    port(admitted.request.input).offer_again(admitted.lane);
    return true;
  }

  bool has_output_queues() const override { return true; }
  std::size_t waiting(std::size_t output, Lane lane) const final {
    return port(output).queued(lane) + outputs_.claims_on(output, lane);
  }
  bool is_full(std::size_t output, Lane lane) const final { return waiting(output, lane) > 0 && !has_shared_place(); }

  bool has_shared_place() const {
    std::size_t used = outputs_.claims_behind();
    for (std::size_t output = 0; output < port_count(); ++output) used += port(output).queued_behind();
    return used < shared_places();
  }

  Slot<Arbiter> arbiter_{*this, "arbiter", "oldest_first", kPaper};
  OutputAllocator outputs_{*this, *arbiter_, [this](OutputAllocator::Claim& claim) {
                             port(claim.output).send(std::move(claim.packet));
                             room_made();
                           }};
  std::vector<HeldInput> held_inputs_;  // oldest first
};

// Only the outputs' links limit it. It never pushes back, so a sender that outruns its receiver fills host memory.
class IdealCrossbar final : public OutputQueued {
 public:
  using OutputQueued::OutputQueued;

 private:
  void delay(Packet& packet) const override { cut_through(packet, 0ns); }
  std::size_t shared_places() const override { return SIZE_MAX; }
};

class BoundedQueue : public OutputQueued {
 public:
  using OutputQueued::OutputQueued;

 private:
  std::size_t shared_places() const override { return *places_; }

  Param<std::uint32_t> places_{
      *this, "queue", 16, "Packets that the central queue holds", assumed("one for each port"), {{0, 1 << 16}}};
};

// Virtual cut-through: a packet goes on one routing latency after its header has come.
class CentralQueue final : public BoundedQueue {
 public:
  using BoundedQueue::BoundedQueue;

 private:
  void delay(Packet& packet) const override { cut_through(packet, *latency_); }

  Param<Picos> latency_{*this, "latency", 100ns, "From a header's arrival to its departure", kPaper, {{0ns, 1s}}};
};

// A stored packet leaves at the pace of its output, however slowly it came.
class StoreAndForward final : public BoundedQueue {
 public:
  using BoundedQueue::BoundedQueue;

 private:
  void delay(Packet& packet) const override { packet.head = packet.tail += *latency_; }
  bool is_ready_in_order() const override { return false; }

  Param<Picos> latency_{*this,
                        "latency",
                        100ns,
                        "From the last byte's arrival to the first byte's departure",
                        assumed("as in the paper's switch"),
                        {{0ns, 1s}}};
};

const Registration<IdealCrossbar> kIdealCrossbar{"ideal", "No latency, and unbounded queues at the outputs"};
const Registration<CentralQueue> kCentralQueue{"central_queue", "Central output queue with virtual cut-through"};
const Registration<StoreAndForward> kStoreAndForward{"store_and_forward",
                                                     "Central output queue that takes in a whole packet first"};

}  // namespace
}  // namespace weir
