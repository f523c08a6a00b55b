#pragma once

#include <array>
#include <span>

#include <weir/abi/seastar.h>

#include "net/packet.hpp"

namespace weir::seastar {

inline constexpr unsigned kChannels = 2;
inline constexpr std::uint32_t kPacketBytes = WEIR_SEASTAR_PACKET_BYTES;

// What a SeaStar puts in a packet: an envelope, and then `length` bytes. Nodes go by their numbers among the SeaStars.
struct Payload {
  enum class Kind : std::uint8_t {
    header,
    body,
    tail,  // the last of a body
    cut,   // in place of the rest of a body whose sender went down
  };

  std::uint16_t destination = 0;
  std::uint16_t source = 0;
  Kind kind = Kind::header;
  std::uint8_t channel = 0;
  std::uint16_t length = 0;
  std::uint32_t label = 0;
  std::uint32_t body_bytes = 0;
  std::uint32_t crc = 0;  // of a header packet's bytes, or of a body's up to here
  std::array<std::uint8_t, kPacketBytes> bytes{};

  std::span<const std::uint8_t> data() const { return {bytes.data(), length}; }
  const char* kind_name() const { return std::array{"header", "body", "tail", "cut"}[static_cast<unsigned>(kind)]; }
};

inline constexpr std::size_t kEnvelopeBytes = offsetof(Payload, bytes);

inline bool is_seastars(const Packet& packet) {
  return (packet.header.kind == WEIR_KIND_SEASTAR_DATA || packet.header.kind == WEIR_KIND_SEASTAR_CONTROL) &&
         packet.payload.size() >= kEnvelopeBytes && packet.payload.size() <= sizeof(Payload);
}

inline const char* channel_name(unsigned channel) { return channel == WEIR_SEASTAR_DATA_CHANNEL ? "data" : "control"; }

}  // namespace weir::seastar
