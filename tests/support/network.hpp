#pragma once

#include <numeric>
#include <set>

#include "net/endpoint.hpp"
#include "support/bench.hpp"

namespace weir::test {

inline const std::vector<std::string> kNodeNames{"n0", "n1", "n2"};

// Its payload counts up from `first`.
inline Packet packet_of(Header header, std::size_t bytes, std::uint8_t first = 0) {
  Packet packet{header, std::vector<std::uint8_t>(bytes)};
  std::iota(packet.payload.begin(), packet.payload.end(), first);
  return packet;
}

inline Header header_of(std::uint8_t kind, NodeId destination = 0, std::uint16_t tag = 0) {
  Header header{};
  header.kind = kind;
  header.destination = destination;
  header.tag = tag;
  return header;
}

// An endpoint that keeps what it gets.
class Tap final : public Endpoint {
 public:
  using Endpoint::Endpoint;

  std::vector<Packet> got;
  std::set<Lane> closed;

  void send(Packet packet) {
    packet.header.source = network().self;
    port().send(std::move(packet));
  }

  void open(Lane lane) {
    closed.erase(lane);
    port().offer_again(lane);
  }

 private:
  bool receive(Packet& packet) override {
    if (closed.contains(packet.lane())) return false;
    got.push_back(std::move(packet));
    return true;
  }
};

// A tap (node 0) on a link with the defaults, 1 GB/s and 25 ns, to the endpoint under test (node 1).
class LinkBench : public Bench {
 public:
  using Bench::Bench;

  std::unique_ptr<Tap> tap = make<Tap>(child("tap"));

  void connect(Endpoint& endpoint) {
    Port::connect(tap->port(), endpoint.port(), *link_);
    tap->attach({0, 512, &kNodeNames});
    endpoint.attach({1, 512, &kNodeNames});
  }

  // Why the run ended, if it has.
  std::string finding() {
    if (!ended()) return "";
    return run().findings.at(0).what;
  }

 private:
  Slot<Link> link_{*this, "link", "serial"};
};

}  // namespace weir::test
