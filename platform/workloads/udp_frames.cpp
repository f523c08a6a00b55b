#include "workloads/udp_frames.hpp"

#include <algorithm>

#include "base/random.hpp"
#include "net/internet.hpp"

namespace weir {

Message UdpFrames::at(std::uint64_t index) const {
  constexpr std::uint8_t kUdpProtocol = 17;
  constexpr std::uint8_t kEcnCapable = 2;
  Random random(seed_, index);
  const Range<std::uint64_t>& size = sizes_[random.below(sizes_.size())];
  Message frame(size.least + random.below(size.most - size.least + 1));
  const std::uint64_t flow = random.below(flows_);
  const std::span bytes(frame);
  std::size_t at = kHeaderBytes;
  for (; at + 8 <= bytes.size(); at += 8) put_big_endian(bytes, at, 8, random.next());
  put_big_endian(bytes, at, bytes.size() - at, random.next());

  const InternetHeaders headers{.from_mac = kMadeUpSenderMac,
                                .to_mac = kMadeUpReceiverMac,
                                .from_ip = static_cast<std::uint32_t>(0x0a'00'00'00 + flow),
                                .to_ip = 0xc0'00'02'01,
                                .protocol = kUdpProtocol,
                                .identification = static_cast<std::uint16_t>(index),
                                .service = ecn_ ? kEcnCapable : std::uint8_t{0}};
  headers.put(frame);
  put_big_endian(frame, kTransportAt, 2, 49152 + flow % 16384);
  put_big_endian(frame, kTransportAt + 2, 2, 9);
  put_big_endian(frame, kTransportAt + 4, 2, frame.size() - kTransportAt);
  const std::uint16_t sum = transport_checksum(frame);
  put_big_endian(frame, kTransportAt + 6, 2, sum == 0 ? 0xffff : sum);
  return frame;
}

std::uint64_t UdpFrames::longest() const { return std::ranges::max(sizes_, {}, &Range<std::uint64_t>::most).most; }

}  // namespace weir
