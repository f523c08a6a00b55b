#pragma once

#include <array>
#include <unordered_map>

#include "net/packet.hpp"

namespace weir {

// An Ethernet header and two VLAN tags, which do not count against the MTU.
inline constexpr std::uint32_t kFrameOverhead = 22;

// What the network must carry, if the user has set that MTU or none.
inline std::uint32_t longest_frame(std::optional<std::uint32_t> set_mtu) {
  constexpr std::uint32_t kUsualMtu = 1500;
  return std::min<std::uint32_t>(set_mtu.value_or(kUsualMtu) + kFrameOverhead, WEIR_MAX_MTU);
}

// The Ethernet address that a node is given. It is one of those for local use.
inline std::array<std::uint8_t, 6> station_address(NodeId node) {
  return {2, 0, 0, 0, static_cast<std::uint8_t>(node >> 8), static_cast<std::uint8_t>(node)};
}

// What a switch has learnt of where Ethernet addresses are. Entries never age, but a station that moves is followed.
class MacTable {
 public:
  using Frame = std::span<const std::uint8_t>;

  void learn(Frame frame, NodeId sender) {
    const std::optional<std::uint64_t> source = individual_address(frame, kAddressBytes);
    if (source && (nodes_.size() < kMostAddresses || nodes_.contains(*source))) nodes_[*source] = sender;
  }

  // Nothing, if the frame is to be flooded.
  std::optional<NodeId> destination_of(Frame frame) const { return node_at(individual_address(frame, 0)); }

  // Whether a handler has turned that sender's frame round, so that it is for the sender and from another station.
  bool goes_back(Frame frame, NodeId sender) const {
    return destination_of(frame) == sender && node_at(individual_address(frame, kAddressBytes)) != sender;
  }

 private:
  static constexpr std::size_t kAddressBytes = 6;
  static constexpr std::size_t kMostAddresses = 1 << 16;

  std::optional<NodeId> node_at(std::optional<std::uint64_t> address) const {
    const auto known = address ? nodes_.find(*address) : nodes_.end();
    return known != nodes_.end() ? std::optional(known->second) : std::nullopt;
  }

  static std::optional<std::uint64_t> individual_address(Frame frame, std::size_t offset) {
    if (frame.size() < 2 * kAddressBytes || (frame[offset] & 1) != 0) return {};
    std::uint64_t address = 0;
    std::memcpy(&address, &frame[offset], kAddressBytes);
    return address;
  }

  std::unordered_map<std::uint64_t, NodeId> nodes_;
};

}  // namespace weir
