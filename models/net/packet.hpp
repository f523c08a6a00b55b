#pragma once

#include <algorithm>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <weir/abi/packet.h>

#include "base/history.hpp"
#include "base/tracer.hpp"

namespace weir {

using NodeId = std::uint16_t;
using Header = weir_header;
static_assert(sizeof(Header) == 16);

// Each lane has its own queues and credits, so traffic that is stuck never holds up another kind. Stream data has
// buffers waiting for it, and so must not queue behind an invocation that waits for buffers.
// These four make a level. Between switches there are as many levels as it takes to rule out deadlock.
enum Lane : std::uint32_t { control_lane, plain_lane, invoke_lane, stream_lane };
inline constexpr std::size_t kLanes = 4;

constexpr Lane lane_of(std::uint8_t kind) {
  switch (kind) {
    case WEIR_KIND_INVOKE:
    case WEIR_KIND_PACKET:
      return invoke_lane;
    case WEIR_KIND_STREAM:
      return stream_lane;
    case WEIR_KIND_STREAM_ASK:
    case WEIR_KIND_STREAM_CREDIT:
    case WEIR_KIND_SEASTAR_CONTROL:
      return control_lane;
    default:
      return plain_lane;
  }
}

// Which stream a packet fills, asks for or gives credit for.
inline std::uint64_t stream_name(const Header& header) { return weir_get_stream_name(&header); }

// Tells apart the messages that are on their way to one node.
constexpr std::uint64_t message_name(const Header& header) {
  return std::uint64_t{header.source} << 40 | std::uint64_t{header.tag} << 24 | header.serial << 16 |
         header.handler << 8 | header.cpu;
}

// Such as "an invocation".
const char* describe_kind(std::uint8_t kind);
// Such as "invoke".
const char* kind_name(std::uint8_t kind);

// What travels with a packet for the sake of measurement, and is not on the wire. What a handler sends inherits it.
struct Lineage {
  Picos born = kNever;  // when the message entered the network; the first port sets it, unless the sender has
  TraceMark last_seen = {};
  Cause cause = {};  // of the time at which it left its last port
  SharedHistory history = {};
};

// What the switches note in a packet. It takes no time on the wire.
struct Route {
  std::uint32_t level = 0;     // of its lane
  std::uint32_t origin = 0;    // the switch and the port at which it entered the network
  std::uint64_t sequence = 0;  // among those of its kind of lane from there to its destination; 0 if they keep order
  std::optional<NodeId> via = {};
  std::optional<std::uint16_t> exit = {};  // from the switch that it is at
  bool is_lost = false;                    // It takes its time on the link, and the far end discards it.
  std::vector<NodeId> members = {};        // of its multicast group, that this copy is to reach
};

// What a node that has handlers notes in a packet, while that is inside it.
struct Steering {
  static constexpr std::uint16_t kNone = WEIR_NO_PORT;
  static constexpr std::uint16_t kFromHost = WEIR_HOST_PORT;

  std::uint16_t ingress = kNone;
  std::uint16_t egress = kNone;  // if a handler has chosen it
  std::uint16_t rule = kNone;    // that it matches
  bool is_classified = false;
  // It is or comes from a packet that a rule has let in, and so may overfill a queue.
  bool has_place = false;
  std::uint32_t level = 0;   // of the lane that it came in
  std::uint32_t offset = 0;  // in its message, if it matches a rule
};

constexpr bool is_group(NodeId destination) { return destination >= WEIR_GROUP(0); }
constexpr bool is_message(const Header& header) {
  return header.kind == WEIR_KIND_MESSAGE || header.kind == WEIR_KIND_MESSAGE_END;
}
constexpr bool is_datagram(const Header& header) {
  return (header.kind == WEIR_KIND_MESSAGE_END || header.kind == WEIR_KIND_PACKET) &&
         (header.address & WEIR_DATAGRAM) != 0;
}
constexpr bool is_ethernet(const Header& header) { return header.destination == WEIR_ETHERNET && is_datagram(header); }
constexpr bool is_congested(const Header& header) {
  return is_datagram(header) && (header.address & WEIR_CONGESTED) != 0;
}

// A packet moves as a whole, ahead of its bytes: they pass at an even pace between `head` and `tail`.
struct Packet {
  Header header{};
  std::vector<std::uint8_t> payload = {};
  Picos head{0};
  Picos tail{0};
  Lineage lineage = {};
  Route route = {};
  Steering steering = {};
  bool has_travelled = false;

  Lane lane() const { return static_cast<Lane>(lane_of(header.kind) + kLanes * route.level); }
  bool has_own_header() const { return header.kind >= WEIR_KIND_SEASTAR_DATA && header.kind <= WEIR_KIND_FRAME; }
  // On the wire.
  std::size_t size() const { return payload.size() + (has_own_header() ? 0 : sizeof(Header)); }

  // When the header and this many bytes of the payload have passed.
  Picos time_of(std::size_t bytes) const {
    if (sizeof(Header) + bytes >= size()) return tail;
    return head + (tail - head) * static_cast<std::int64_t>(sizeof(Header) + bytes) / static_cast<std::int64_t>(size());
  }

  template <class T>
  void set_payload(const T& value) {
    payload.resize(sizeof value);
    std::memcpy(payload.data(), &value, sizeof value);
  }

  template <class T>
  std::optional<T> payload_as() const {
    if (payload.size() != sizeof(T)) return std::nullopt;
    T value;
    std::memcpy(&value, payload.data(), sizeof value);
    return value;
  }
};

// What lies at the far end of a port.
struct Neighbour {
  NodeId node;
  bool forwards;
};

struct MulticastGroup {
  static constexpr const char* kEthernet = "ethernet";

  NodeId id;
  std::string name;
  std::vector<NodeId> members;  // in order

  bool has(NodeId node) const { return std::ranges::binary_search(members, node); }
};

// What a node knows of the network that it is on.
struct Attachment {
  NodeId self = 0;
  std::uint32_t mtu = 512;
  const std::vector<std::string>* names = nullptr;  // of all nodes, by ID
  std::span<const MulticastGroup> groups = {};      // in the order of their IDs

  // Null if there is none.
  const MulticastGroup* group(NodeId id) const {
    const auto found = std::ranges::lower_bound(groups, id, {}, &MulticastGroup::id);
    return found != groups.end() && found->id == id ? &*found : nullptr;
  }
  // Either may be a group.
  bool exists(NodeId node) const { return node < names->size() || group(node) != nullptr; }
  std::string name_of(NodeId node) const {
    if (!exists(node)) return "node " + std::to_string(node);
    return is_group(node) ? group(node)->name : (*names)[node];
  }
};

}  // namespace weir
