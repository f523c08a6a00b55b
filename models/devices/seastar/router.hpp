#pragma once

#include <optional>

#include "devices/seastar/credits.hpp"
#include "devices/seastar/links.hpp"
#include "devices/seastar/packet_queue.hpp"
#include "devices/seastar/way.hpp"
#include "kernel/device.hpp"

namespace weir::seastar {

// Six links and a local port, each with a queue and credits for each channel. A packet moves on once it is whole, which
// is when its CRC-16 is known. At an output, control goes before data and then the oldest first, so that far nodes get
// the same share as near ones.
//
// Routes go through the dimensions in order, so only a ring could deadlock. A packet enters one only if that leaves
// room for another (bubble flow control), so something in it can always move.
class Router final : public Device, public Way {
 public:
  Router(const sc_module_name& name, const Config& config) : Device(name, config) {}

  // Both must outlive the run.
  void place(const Grid& grid, const Links& links, std::uint32_t number);
  // Links `port` to the opposite port of `peer`, in one direction. Returns the block that has its counters.
  const Component& connect(unsigned port, Router& peer);

  // Null unless it has been placed.
  const Grid* grid() const { return grid_; }

  bool can_send(unsigned channel) const override { return inputs_[queue_of(kLocalPort, channel)].size() < credits_; }
  void send(const Packet& packet) override;
  void resume(Picos time) override {
    if (!std::exchange(refused_, false)) return;
    local_free_at_ = std::max(local_free_at_, time);
    timer_.no_later_than(time);
  }

  void describe_waits(std::vector<Finding>& findings) const override;

 private:
  static constexpr unsigned kPorts = kLinkPorts + 1;
  static constexpr unsigned queue_of(unsigned port, unsigned channel) { return port * kChannels + channel; }

  using Held = std::unique_ptr<PacketQueue::Held>;

  struct Peer {
    Router* router = nullptr;
    const Timeline* timeline = nullptr;
  };

  struct Output {
    Picos free_at{0};
    std::uint64_t sent = 0;
    std::array<Credits, kChannels> credits;
  };

  struct PortFigures : Component {
    PortFigures(const Config& config, const Output& output, const Links& links)
        : Component(config), output(output), links(links) {}

    const Output& output;
    const Links& links;
    Counter packets{*this, "packets", "Packets sent", [this] { return output.sent; }};
    Counter retries{*this, "retries", "Packets sent again after a bad CRC-16"};
    Counter busy{*this, "busy_ps", "Time spent sending",
                 [this] { return (output.sent + retries.value()) * links.packet_time.count(); }};
  };

  void enqueue(unsigned queue, Held packet, Picos ready);
  void prefetch_hop() const;
  void advance();
  Moment earliest_start(unsigned queue, Picos present);
  void forward(unsigned queue, Picos present);
  void transmit(Held packet, Picos present);
  void return_credit(unsigned queue, Picos present);

  std::uint32_t occupied_ = 0;  // a bit for each input queue
  std::uint32_t credits_ = 0;
  Place place_{};
  bool refused_ = false;
  bool prefetches_ = false;
  // The packet that last came to the front of a queue by arriving. It may have gone since, so it is only prefetched.
  std::uint8_t newest_queue_ = 0;
  std::uint8_t newest_port_ = kLocalPort;
  const void* newest_ = nullptr;
  const Grid* grid_ = nullptr;
  const Links* links_ = nullptr;
  Picos local_free_at_{0};
  LinkNoise noise_;
  Timer timer_{*this, [this] { advance(); }};
  std::array<Peer, kLinkPorts> peers_;
  std::array<Output, kLinkPorts> outputs_;
  std::array<PacketQueue, kPorts * kChannels> inputs_;  // by the port at which packets came in
  std::array<std::unique_ptr<PortFigures>, kLinkPorts> figures_;

  Counter hops_{*this, "hops", "Packets sent on links", [this] {
                  std::uint64_t total = 0;
                  for (const Output& output : outputs_) total += output.sent;
                  return total;
                }};
  Counter corrupted_{*this, "corrupted", "Packets in which a fault changed a byte"};
};

}  // namespace weir::seastar
