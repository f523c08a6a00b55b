#include "devices/seastar/links.hpp"

#include <algorithm>

#include "base/chance.hpp"
#include "devices/seastar/crc.hpp"

namespace weir::seastar {

LinkNoise::LinkNoise(const Links& links, Random random) : links_(&links), random_(random) {
  clean_bits_ = trials_before(*links.bit_error_rate, random_);
  clean_packets_ = trials_before(*links.corruption_rate, random_);
}

// A frame with no error is sure to pass, so only these need their CRC worked out.
bool LinkNoise::passes_with_errors(Packet& packet) {
  std::array<std::uint8_t, kFrameBits / 8> frame{};
  std::ranges::copy(packet.data(), frame.begin());
  const std::uint16_t crc = crc16(std::span(frame).first(kPacketBytes));
  frame[kPacketBytes] = crc >> 8;
  frame[kPacketBytes + 1] = crc & 0xff;

  for (; clean_bits_ < kFrameBits; clean_bits_ += 1 + trials_before(*links_->bit_error_rate, random_))
    frame[clean_bits_ / 8] ^= 0x80 >> clean_bits_ % 8;
  clean_bits_ -= kFrameBits;

  if (crc16(frame) != 0) return false;
  std::copy_n(frame.begin(), packet.length, packet.bytes.begin());
  return true;
}

bool LinkNoise::corrupt(Packet& packet) {
  clean_packets_ = trials_before(*links_->corruption_rate, random_);
  const std::uint64_t place = random_.below(packet.length);
  packet.bytes[place] ^= 1 + random_.below(255);
  return true;
}

}  // namespace weir::seastar
