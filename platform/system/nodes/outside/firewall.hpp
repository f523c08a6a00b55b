#pragma once

#include <deque>
#include <set>

#include "system/nodes/outside/ipv4.hpp"

namespace weir {

// Decides which frames libslirp gets to see. The library's own restriction is all or nothing, and also stops the
// replies on a forwarded UDP port.
class Firewall {
 public:
  enum class Verdict {
    local,      // It makes libslirp contact nobody new.
    allowed,    // It goes to a real destination that the user has allowed.
    forbidden,  // It would go to another.
    ignored
  };

  // The node's own address stands for the real machine's loopback, and the one before it for its name server.
  explicit Firewall(Subnet network) : network_(network) {}
  const Subnet& network() const { return network_; }
  std::uint32_t name_server() const { return network_.address - 1; }

  // "PORT", "loopback", "dns", "ADDRESS[/LENGTH][:PORT]" or "all". Throws an InputError.
  void allow(const std::string& text);
  bool allows_any() const { return !permits_.empty(); }
  bool allows_dns() const { return is_allowed({name_server(), kDnsPort}); }
  // What allow() would need for that, or nothing if it cannot be allowed.
  std::optional<std::string> permit_for(IpEndpoint destination) const;

  // For a datagram that has come in at a forwarded port.
  void expect_reply_to(const Ipv4Frame& frame);
  Verdict judge(const Ipv4Frame& frame);

 private:
  static constexpr std::uint16_t kDnsPort = 53;

  enum class Zone { loopback, name_server, beyond, unreachable };

  struct Permit {
    Zone zone;
    Subnet addresses = {};
    std::uint16_t port = 0;  // or any
  };

  // A set that forgets its oldest member when it is full.
  template <class T>
  struct Recent {
    static constexpr std::size_t kMost = 4096;
    std::set<T> members;
    std::deque<T> order;

    void add(const T& member) {
      if (members.insert(member).second) order.push_back(member);
      if (order.size() <= kMost) return;
      members.erase(order.front());
      order.pop_front();
    }
  };

  Zone zone_of(std::uint32_t address) const;
  bool is_allowed(IpEndpoint destination) const;
  Verdict judge_by_headers(const Ipv4Frame& frame) const;

  Subnet network_;
  std::vector<Permit> permits_;
  Recent<IpFlow> expected_replies_;
  Recent<std::tuple<std::uint32_t, std::uint32_t, std::uint8_t, std::uint16_t>> fragmented_;
};

}  // namespace weir
