#pragma once

#include "base/param.hpp"
#include "base/random.hpp"
#include "devices/seastar/packet.hpp"

namespace weir::seastar {

// What all the links of a network have in common. Every packet takes a full slot, whatever it holds.
class Links : public Component {
 public:
  using Component::Component;

  // clang-format off
  Param<Bandwidth> bandwidth{*this, "bandwidth", 2500_MBps, "Of payload, in each direction", kPaper,
                             {{1_MBps, 10'000_GBps}}};
  Param<Picos> latency{*this, "latency", 25ns, "Of a cable and the router behind it",
                       assumed("with a packet's own time, about 50 ns a hop"), {{Picos{1}, 1ms}}};
  Param<std::uint32_t> credits{*this, "credits", 8, "Packets that a router's input holds, on each channel",
                               assumed("twice what keeps a link full"), {{2, 4096}}};
  Param<double> bit_error_rate{*this, "bit_error_rate", 0, "Chance that a bit flips on a link", {}, {{0, 0.01}}};
  Param<double> corruption_rate{*this, "corruption_rate", 0,
                                "Chance that a packet has a byte changed at a hop, where no link's CRC covers it", {},
                                {{0, 1}}};
  // clang-format on

  const Picos packet_time = bandwidth->time_for(kPacketBytes);
};

// The seeded faults of the links that leave one router.
class LinkNoise {
 public:
  LinkNoise() = default;
  LinkNoise(const Links& links, Random random);

  // Sends it once, and says whether the far end's CRC-16 agrees. If it does, `packet` is what arrived.
  bool passes(Packet& packet) {
    if (clean_bits_ < kFrameBits) return passes_with_errors(packet);
    clean_bits_ -= kFrameBits;
    return true;
  }

  // Says whether it changed a byte.
  bool corrupts(Packet& packet) { return packet.length != 0 && clean_packets_-- == 0 && corrupt(packet); }

 private:
  static constexpr std::uint64_t kFrameBits = 8 * (kPacketBytes + sizeof(std::uint16_t));

  bool passes_with_errors(Packet& packet);
  bool corrupt(Packet& packet);

  std::uint64_t clean_bits_ = 0;
  std::uint64_t clean_packets_ = 0;
  const Links* links_ = nullptr;
  Random random_{0};
};

}  // namespace weir::seastar
