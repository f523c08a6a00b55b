#pragma once

#include "base/param.hpp"
#include "workloads/messages.hpp"

namespace weir {

// Ethernet frames with IPv4 and UDP inside and no frame check sequence. Each draws its size, flow and payload.
class UdpFrames final : public MessageList {
 public:
  static constexpr std::uint64_t kHeaderBytes = 42;
  static constexpr std::uint32_t kMostFlows = 1 << 24;

  // `sizes` is not empty, and none is below kHeaderBytes.
  UdpFrames(std::vector<Range<std::uint64_t>> sizes, std::uint32_t flows, bool ecn, std::uint64_t seed)
      : sizes_(std::move(sizes)), flows_(flows), ecn_(ecn), seed_(seed) {}

  std::uint64_t size() const override { return UINT64_MAX; }
  Message at(std::uint64_t index) const override;
  std::uint64_t longest() const override;

 private:
  std::vector<Range<std::uint64_t>> sizes_;
  std::uint32_t flows_;
  bool ecn_;
  std::uint64_t seed_;
};

}  // namespace weir
