// What IPv4, UDP and TCP headers have in common.
#pragma once

#include <cstdint>
#include <span>

namespace weir {

inline void put_big_endian(std::span<std::uint8_t> frame, std::size_t at, std::size_t bytes, std::uint64_t value) {
  for (; bytes != 0; value >>= 8) frame[at + --bytes] = static_cast<std::uint8_t>(value);
}

inline std::uint64_t get_big_endian(std::span<const std::uint8_t> frame, std::size_t at, std::size_t bytes) {
  std::uint64_t value = 0;
  for (const std::uint8_t byte : frame.subspan(at, bytes)) value = value << 8 | byte;
  return value;
}

// RFC 1071. Over bytes that include their right checksum, it gives 0.
inline std::uint16_t internet_checksum(std::span<const std::uint8_t> bytes, std::uint64_t sum) {
  for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) sum += bytes[at] << 8 | bytes[at + 1];
  if (bytes.size() % 2 != 0) sum += bytes.back() << 8;
  while (sum > 0xffff) sum = (sum & 0xffff) + (sum >> 16);
  return static_cast<std::uint16_t>(~sum);
}

}  // namespace weir
