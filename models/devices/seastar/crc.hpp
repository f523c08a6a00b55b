#pragma once

#include <cstdint>
#include <span>

namespace weir::seastar {

// CRC-16/CCITT-FALSE, for links.
std::uint16_t crc16(std::span<const std::uint8_t> bytes);

// The CRC-32 of IEEE 802.3. `before` is that of the bytes which precede these.
std::uint32_t crc32(std::span<const std::uint8_t> bytes, std::uint32_t before = 0);

}  // namespace weir::seastar
