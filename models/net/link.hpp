#pragma once

#include "base/param.hpp"
#include "base/random.hpp"
#include "net/packet.hpp"

namespace weir {

// The seeded faults of one direction of a link.
class LinkNoise {
 public:
  virtual ~LinkNoise() = default;

  // Leaves `packet` as it arrives, and returns how many tries before that one failed the link's check.
  virtual unsigned send(Packet& packet) = 0;
  // Packets in which it has changed a byte where no check covers it.
  virtual std::uint64_t corrupted() const = 0;
};

// The timing of a full-duplex link. It has no state: each of its two ports keeps that of its own direction.
class Link : public Component {
 public:
  static constexpr const char* kKind = "link";
  // Only a link within one timeline can do without latency.
  explicit Link(const Config& config, Picos least_latency = Picos{1});

  // One packet at the sending end.
  struct Passage {
    Picos head;
    Picos tail;
    Picos busy;  // how long it keeps other packets out
  };

  // The chances for each packet.
  struct FaultRates {
    double loss;
    double corruption;
    double duplicate;
    double reorder;

    bool any() const { return loss + corruption + duplicate + reorder != 0; }
  };

  // For a packet that may start at `earliest`.
  virtual Passage pass(const Packet& packet, Picos earliest) const = 0;
  // For one of its ports: the mistakes that are particular to the model, or null.
  virtual std::unique_ptr<LinkNoise> noise(Random /*random*/) const { return {}; }

  Picos latency() const { return *latency_; }
  std::uint32_t credits() const;
  FaultRates fault_rates() const { return {*loss_rate_, *corruption_rate_, *duplicate_rate_, *reorder_rate_}; }
  Picos reorder_delay() const { return *reorder_delay_; }
  // Each is kNever if that does not happen.
  Picos down_at() const { return fails_at_; }
  Picos up_at() const { return *down_for_ != 0ns ? fails_at_ + *down_for_ : kNever; }
  bool is_down_at(Picos time) const { return down_at() <= time && time < up_at(); }

 protected:
  // For a packet that has the link to itself for that long. One that comes in more slowly starts late enough not to run
  // dry.
  static Passage whole_in(Picos duration, const Packet& packet, Picos earliest) {
    const Picos head = std::max(earliest, packet.tail - duration);
    return {head, head + duration, duration};
  }

 private:
  Param<Picos> latency_;
  Param<std::uint32_t> credits_{
      *this,
      "credits",
      0,
      "Packets that the receiver has room for, in each lane; 0 is enough to keep the link full",
      assumed("four or more, for a round trip and a switch's latency"),
      {{0, 1 << 16}}};
  Param<std::string> down_at_{*this, "down_at", "never", "The time at which it fails"};
  Param<Picos> down_for_{*this, "down_for", 0ns, "How long until it comes back; 0 ns is for ever", {}, {{0ns, 24h}}};
  Param<double> loss_rate_{*this, "loss_rate", 0, "Chance that it loses a packet", {}, {{0, 1}}};
  Param<double> corruption_rate_{*this, "corruption_rate", 0, "Chance that it flips a bit of a packet", {}, {{0, 1}}};
  Param<double> duplicate_rate_{*this, "duplicate_rate", 0, "Chance that it sends a packet twice", {}, {{0, 1}}};
  Param<double> reorder_rate_{*this, "reorder_rate", 0, "Chance that a packet waits for the next to pass",
                              {},    {{0, 1}}};
  Param<Picos> reorder_delay_{*this, "reorder_delay", 1ms, "The longest that such a packet waits", {}, {{0ns, 1h}}};
  Picos fails_at_ = kNever;
};

// Any number of packets pass side by side, each at the pace at which it comes.
class ParallelLink final : public Link {
 public:
  using Link::Link;

  Passage pass(const Packet& packet, Picos earliest) const override {
    return {earliest, std::max(earliest, packet.tail), Picos{0}};
  }
};

}  // namespace weir
