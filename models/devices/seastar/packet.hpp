#pragma once

#include <span>

#include <weir/abi/seastar.h>

#include "base/tracer.hpp"
#include "devices/seastar/grid.hpp"

namespace weir::seastar {

inline constexpr unsigned kChannels = 2;
inline constexpr std::uint32_t kPacketBytes = WEIR_SEASTAR_PACKET_BYTES;

struct Packet {
  enum class Kind : std::uint8_t {
    header,
    body,
    tail,  // the last of a body
    cut,   // in place of the rest of a body whose sender went down
  };

  Picos ready{0};  // when it is whole in the queue that it is in
  Picos born{0};   // when it entered the network
  Place target{};  // the destination's
  std::uint8_t channel = 0;
  std::uint8_t port = 0;  // by which it leaves the router that it is in

  Kind kind = Kind::header;
  std::uint8_t length = 0;
  std::uint16_t source = 0;
  std::uint16_t destination = 0;
  std::uint32_t label = 0;
  std::uint32_t body_bytes = 0;
  std::uint32_t crc = 0;  // of a header packet's bytes, or of a body's up to here
  TraceMark last_seen = {};
  std::array<std::uint8_t, kPacketBytes> bytes{};

  std::span<const std::uint8_t> data() const { return {bytes.data(), length}; }
  const char* kind_name() const { return std::array{"header", "body", "tail", "cut"}[static_cast<unsigned>(kind)]; }
};

inline const char* channel_name(unsigned channel) { return channel == WEIR_SEASTAR_DATA_CHANNEL ? "data" : "control"; }

}  // namespace weir::seastar
