#include "net/packet.hpp"

#include <array>

#include <weir/abi/cluster.h>

namespace weir {

const char* kind_name(std::uint8_t kind) {
  static constexpr std::array kNames{"unknown", "message", "message end", "disk request",  "disk write",
                                     "invoke",  "stream",  "stream ask",  "stream credit", "packet"};
  static_assert(kNames.size() == WEIR_KIND_PACKET + 1);
  static constexpr std::array kRemoteNames{"command", "remote write", "remote read", "read reply", "end", "event"};
  if (kind >= WEIR_KIND_REMOTE_COMMAND && kind <= WEIR_KIND_REMOTE_EVENT)
    return kRemoteNames[kind - WEIR_KIND_REMOTE_COMMAND];
  return kNames[kind < kNames.size() ? kind : 0];
}

const char* describe_kind(std::uint8_t kind) {
  switch (kind) {
    case WEIR_KIND_MESSAGE:
    case WEIR_KIND_MESSAGE_END:
      return "a plain message";
    case WEIR_KIND_DISK_REQUEST:
      return "a disk request";
    case WEIR_KIND_DISK_WRITE:
      return "a disk write";
    case WEIR_KIND_INVOKE:
      return "an invocation";
    case WEIR_KIND_PACKET:
      return "a message for a packet handler";
    case WEIR_KIND_STREAM:
    case WEIR_KIND_STREAM_ASK:
      return "stream data";
    case WEIR_KIND_STREAM_CREDIT:
      return "a stream credit";
    default:
      return kind >= WEIR_KIND_REMOTE_COMMAND && kind <= WEIR_KIND_REMOTE_EVENT ? "a packet for a cluster's bridge"
                                                                                : "a packet of no known kind";
  }
}

}  // namespace weir
