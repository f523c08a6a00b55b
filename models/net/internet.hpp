// What frames of UDP and of TCP have in common: Ethernet, and IPv4 without options.
#pragma once

#include <cstdint>
#include <cstring>
#include <endian.h>
#include <span>

namespace weir {

constexpr std::size_t kIpAt = 14;
constexpr std::size_t kTransportAt = 34;
constexpr std::uint16_t kIpv4Type = 0x0800;
constexpr std::uint8_t kIpv4WithoutOptions = 0x45;
// Both are locally administered.
constexpr std::uint64_t kMadeUpSenderMac = 0x02'00'00'00'00'01;
constexpr std::uint64_t kMadeUpReceiverMac = 0x02'00'00'00'00'02;

inline void put_big_endian(std::span<std::uint8_t> frame, std::size_t at, std::size_t bytes, std::uint64_t value) {
  const std::uint64_t big = htobe64(value);
  std::memcpy(frame.data() + at, reinterpret_cast<const char*>(&big + 1) - bytes, bytes);
}

inline std::uint64_t get_big_endian(std::span<const std::uint8_t> frame, std::size_t at, std::size_t bytes) {
  std::uint64_t value = 0;
  for (const std::uint8_t byte : frame.subspan(at, bytes)) value = value << 8 | byte;
  return value;
}

// RFC 1071. Over bytes that include their right checksum, it gives 0.
inline std::uint16_t internet_checksum(std::span<const std::uint8_t> bytes, std::uint64_t sum) {
  for (; bytes.size() >= sizeof(std::uint32_t); bytes = bytes.subspan(sizeof(std::uint32_t))) {
    std::uint32_t word = 0;
    std::memcpy(&word, bytes.data(), sizeof word);
    sum += be32toh(word);
  }
  for (std::size_t at = 0; at < bytes.size(); ++at) sum += bytes[at] << (at % 2 == 0 ? 8 : 0);
  while (sum > 0xffff) sum = (sum & 0xffff) + (sum >> 16);
  return static_cast<std::uint16_t>(~sum);
}

inline std::uint16_t ip_checksum(std::span<const std::uint8_t> frame) {
  return internet_checksum(frame.subspan(kIpAt, kTransportAt - kIpAt), 0);
}

// That of UDP or TCP. It also covers the two addresses, which come just before.
inline std::uint16_t transport_checksum(std::span<const std::uint8_t> frame) {
  return internet_checksum(frame.subspan(kIpAt + 12), frame[kIpAt + 9] + frame.size() - kTransportAt);
}

struct InternetHeaders {
  std::uint64_t from_mac;
  std::uint64_t to_mac;
  std::uint32_t from_ip;
  std::uint32_t to_ip;
  std::uint8_t protocol;
  std::uint16_t identification = 0;
  std::uint16_t fragment = 0;
  std::uint8_t service = 0;

  // The frame has its whole length, and zeros up to kTransportAt.
  void put(std::span<std::uint8_t> frame) const {
    put_big_endian(frame, 0, 6, to_mac);
    put_big_endian(frame, 6, 6, from_mac);
    put_big_endian(frame, 12, 2, kIpv4Type);
    frame[kIpAt] = kIpv4WithoutOptions;
    frame[kIpAt + 1] = service;
    put_big_endian(frame, kIpAt + 2, 2, frame.size() - kIpAt);
    put_big_endian(frame, kIpAt + 4, 2, identification);
    put_big_endian(frame, kIpAt + 6, 2, fragment);
    frame[kIpAt + 8] = 64;  // time to live
    frame[kIpAt + 9] = protocol;
    put_big_endian(frame, kIpAt + 12, 4, from_ip);
    put_big_endian(frame, kIpAt + 16, 4, to_ip);
    put_big_endian(frame, kIpAt + 10, 2, ip_checksum(frame));
  }
};

}  // namespace weir
