#pragma once

#include <functional>
#include <map>

#include "net/packet.hpp"

namespace weir {

// Binds handlers to the plain messages that meet its conditions.
struct Rule {
  // IDs. The last two are 0 if it has no such handler.
  std::uint8_t handler = 0;
  std::uint8_t header_handler = 0;
  std::uint8_t completion_handler = 0;

  std::optional<std::uint16_t> port = {};
  std::optional<std::uint16_t> queue = {};
  std::function<bool(std::span<const std::uint8_t>)> filter = {};
  bool is_last = false;  // What its handler forwards meets no later rule.

  bool handles_messages() const { return header_handler != 0 || completion_handler != 0; }
};

// A node's match table. The first packet of a message decides for the others.
class Rules {
 public:
  void add(Rule rule) {
    has_any_for_host_ |= rule.port == Steering::kFromHost;
    rules_.push_back(std::move(rule));
  }
  bool empty() const { return rules_.empty(); }
  const Rule& of(const Packet& packet) const { return rules_[packet.steering.rule]; }
  bool has_any_for_host() const { return has_any_for_host_; }

  // Each notes the next rule that the packet matches in its steering, and says whether there is one.
  bool classify(Packet& packet);
  bool classify_forwarded(Packet& packet) {
    return match(packet, of(packet).is_last ? rules_.size() : packet.steering.rule + 1);
  }

 private:
  struct OpenMessage {
    std::uint16_t rule;
    std::uint32_t bytes;
  };

  bool match(Packet& packet, std::size_t first);
  std::uint16_t find(const Packet& packet, std::size_t first) const;

  std::vector<Rule> rules_;
  bool has_any_for_host_ = false;
  // By name and destination, and the rule at which the search began.
  std::map<std::tuple<std::uint64_t, NodeId, std::size_t>, OpenMessage> open_;
};

}  // namespace weir
