// What hardware makes of a message that is an Ethernet frame with IP inside.
#pragma once

#include <optional>

#include "net/packet.hpp"

namespace weir {

// Of its addresses, its protocol and its ports, and the same in both directions. Nothing if it is no such frame.
std::optional<std::uint64_t> flow_hash(std::span<const std::uint8_t> frame);

// Sets "congestion experienced", if its IP header is sound and says that the sender understands that (RFC 3168).
void mark_congestion(std::span<std::uint8_t> frame);

}  // namespace weir
