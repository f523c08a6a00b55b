#include "net/packet.hpp"

#include <weir/abi/cluster.h>

namespace weir {
namespace {

struct KindWords {
  const char* name;
  const char* description;
};

KindWords words_for(std::uint8_t kind) {
  constexpr const char* kForBridge = "a packet for a cluster's bridge";
  // clang-format off
  switch (kind) {
    case WEIR_KIND_MESSAGE: return {"message", "a plain message"};
    case WEIR_KIND_MESSAGE_END: return {"message end", "a plain message"};
    case WEIR_KIND_DISK_REQUEST: return {"disk request", "a disk request"};
    case WEIR_KIND_DISK_WRITE: return {"disk write", "a disk write"};
    case WEIR_KIND_INVOKE: return {"invoke", "an invocation"};
    case WEIR_KIND_STREAM: return {"stream", "stream data"};
    case WEIR_KIND_STREAM_ASK: return {"stream ask", "stream data"};
    case WEIR_KIND_STREAM_CREDIT: return {"stream credit", "a stream credit"};
    case WEIR_KIND_PACKET: return {"packet", "a message for a packet handler"};
    case WEIR_KIND_SEASTAR_DATA: return {"SeaStar data", "a SeaStar's packet"};
    case WEIR_KIND_SEASTAR_CONTROL: return {"SeaStar control", "a SeaStar's packet"};
    case WEIR_KIND_FRAME: return {"frame", "an Ethernet frame"};
    case WEIR_KIND_REMOTE_COMMAND: return {"command", kForBridge};
    case WEIR_KIND_REMOTE_WRITE: return {"remote write", kForBridge};
    case WEIR_KIND_REMOTE_READ: return {"remote read", kForBridge};
    case WEIR_KIND_REMOTE_REPLY: return {"read reply", kForBridge};
    case WEIR_KIND_REMOTE_END: return {"end", kForBridge};
    case WEIR_KIND_REMOTE_EVENT: return {"event", kForBridge};
    default: return {"unknown", "a packet of no known kind"};
  }
  // clang-format on
}

}  // namespace

const char* kind_name(std::uint8_t kind) { return words_for(kind).name; }
const char* describe_kind(std::uint8_t kind) { return words_for(kind).description; }

}  // namespace weir
