#include "net/link.hpp"

#include <algorithm>

#include "base/chance.hpp"
#include "base/registry.hpp"
#include "devices/seastar/crc.hpp"
#include "devices/seastar/payload.hpp"

namespace weir::seastar {
namespace {

// A SeaStar's own packet takes one slot, whatever it holds, and any other as many as it fills.
std::size_t slots_for(const Packet& packet) {
  return is_seastars(packet) ? 1 : (packet.size() + kPacketBytes - 1) / kPacketBytes;
}

// Each slot has a CRC-16. Only a SeaStar's packets have a check from end to end, so only their bytes are ever changed.
class Noise final : public LinkNoise {
 public:
  Noise(double bit_error_rate, double corruption_rate, Random random)
      : bit_error_rate_(bit_error_rate), corruption_rate_(corruption_rate), random_(random) {}

  unsigned send(Packet& packet) override {
    const auto data =
        is_seastars(packet) ? std::span(packet.payload).subspan(kEnvelopeBytes) : std::span<std::uint8_t>();
    if (!data.empty() && clean_packets_-- == 0) corrupt(data);
    unsigned failures = 0;
    for (std::size_t slot = slots_for(packet); slot != 0; --slot) {
      while (!passes(data)) ++failures;
    }
    return failures;
  }

  std::uint64_t corrupted() const override { return corrupted_; }

 private:
  static constexpr std::uint64_t kFrameBits = 8 * (kPacketBytes + sizeof(std::uint16_t));

  // Sends a slot once, and says whether the far end's CRC agrees. If it does, `data` is what arrived.
  bool passes(std::span<std::uint8_t> data) {
    if (clean_bits_ >= kFrameBits) {
      clean_bits_ -= kFrameBits;
      return true;
    }
    std::array<std::uint8_t, kFrameBits / 8> frame{};
    std::ranges::copy(data, frame.begin());
    const std::uint16_t crc = crc16(std::span(frame).first(kPacketBytes));
    frame[kPacketBytes] = crc >> 8;
    frame[kPacketBytes + 1] = crc & 0xff;

    for (; clean_bits_ < kFrameBits; clean_bits_ += 1 + trials_before(bit_error_rate_, random_))
      frame[clean_bits_ / 8] ^= 0x80 >> clean_bits_ % 8;
    clean_bits_ -= kFrameBits;

    if (crc16(frame) != 0) return false;
    std::copy_n(frame.begin(), data.size(), data.begin());
    return true;
  }

  void corrupt(std::span<std::uint8_t> data) {
    clean_packets_ = trials_before(corruption_rate_, random_);
    const std::uint64_t place = random_.below(data.size());
    data[place] ^= 1 + random_.below(255);
    ++corrupted_;
  }

  const double bit_error_rate_;
  const double corruption_rate_;
  Random random_;
  std::uint64_t clean_bits_ = trials_before(bit_error_rate_, random_);
  std::uint64_t clean_packets_ = trials_before(corruption_rate_, random_);
  std::uint64_t corrupted_ = 0;
};

const Presets kCable{{"latency", "25 ns", assumed("with a packet's own time, about 50 ns a hop")},
                     {"credits", "8", assumed("twice what keeps a link full")}};

class SlottedLink final : public Link {
 public:
  explicit SlottedLink(const Config& config) : Link(config.with(kCable)) {}

  Passage pass(const Packet& packet, Picos earliest) const override {
    return whole_in(slot_time_ * static_cast<std::int64_t>(slots_for(packet)), packet, earliest);
  }

  std::unique_ptr<LinkNoise> noise(Random random) const override {
    if (*bit_error_rate_ == 0 && fault_rates().corruption == 0) return {};
    return std::make_unique<Noise>(*bit_error_rate_, fault_rates().corruption, random);
  }

 private:
  // clang-format off
  Param<Bandwidth> bandwidth_{*this, "bandwidth", 2500_MBps, "Of payload, in each direction", kPaper,
                              {{1_MBps, 10'000_GBps}}};
  Param<double> bit_error_rate_{*this, "bit_error_rate", 0, "Chance that a bit flips on a link", {}, {{0, 0.01}}};
  // clang-format on
  const Picos slot_time_ = bandwidth_->time_for(kPacketBytes);
};

const Registration<SlottedLink> kSlottedLink{"seastar_link", "Slots of 64 bytes, with a CRC-16 and retries"};

}  // namespace
}  // namespace weir::seastar
