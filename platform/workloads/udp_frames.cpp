#include "workloads/udp_frames.hpp"

#include <algorithm>

#include "base/random.hpp"
#include "workloads/internet.hpp"

namespace weir {

Message UdpFrames::at(std::uint64_t index) const {
  constexpr std::size_t kIp = 14;
  constexpr std::size_t kUdp = 34;
  constexpr std::uint8_t kUdpProtocol = 17;
  Random random(seed_, index);
  const Range<std::uint64_t>& size = sizes_[random.below(sizes_.size())];
  Message frame(size.least + random.below(size.most - size.least + 1));
  const std::uint64_t flow = random.below(flows_);
  for (std::size_t at = kHeaderBytes; at < frame.size(); at += 8)
    put_big_endian(frame, at, std::min<std::size_t>(8, frame.size() - at), random.next());

  put_big_endian(frame, 0, 6, 0x02'00'00'00'00'02);  // locally administered
  put_big_endian(frame, 6, 6, 0x02'00'00'00'00'01);
  put_big_endian(frame, 12, 2, 0x0800);

  frame[kIp] = 0x45;
  put_big_endian(frame, kIp + 2, 2, frame.size() - kIp);
  put_big_endian(frame, kIp + 4, 2, index);
  frame[kIp + 8] = 64;
  frame[kIp + 9] = kUdpProtocol;
  put_big_endian(frame, kIp + 12, 4, 0x0a'00'00'00 + flow);
  put_big_endian(frame, kIp + 16, 4, 0xc0'00'02'01);
  put_big_endian(frame, kIp + 10, 2, internet_checksum(std::span(frame).subspan(kIp, kUdp - kIp), 0));

  put_big_endian(frame, kUdp, 2, 49152 + flow % 16384);
  put_big_endian(frame, kUdp + 2, 2, 9);
  put_big_endian(frame, kUdp + 4, 2, frame.size() - kUdp);
  // It also covers the two addresses, which come just before.
  const std::uint16_t sum = internet_checksum(std::span(frame).subspan(kIp + 12), kUdpProtocol + frame.size() - kUdp);
  put_big_endian(frame, kUdp + 6, 2, sum == 0 ? 0xffff : sum);
  return frame;
}

std::uint64_t UdpFrames::longest() const { return std::ranges::max(sizes_, {}, &Range<std::uint64_t>::most).most; }

}  // namespace weir
