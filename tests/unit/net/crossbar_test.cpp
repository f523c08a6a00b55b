#include "net/crossbar.hpp"

#include "support/network.hpp"

namespace weir::test {
namespace {

// Three taps on one switch.
struct Star : Bench {
  Slot<Crossbar> crossbar{*this, "switch", "central_queue"};
  std::vector<std::unique_ptr<Tap>> taps;
  std::vector<Slot<Link>> links;

  explicit Star(const Assignments& assignments = {}) : Bench(assignments) {
    RoutingTable routes;
    for (NodeId node = 0; node < 3; ++node) {
      const std::string index = std::to_string(node);
      Tap& tap = *taps.emplace_back(make<Tap>(child("tap" + index)));
      tap.attach({node, 512, &kNodeNames});
      Port::connect(tap.port(), crossbar->add_port(crossbar->child("port" + index)),
                    *links.emplace_back(*this, "link" + index, "serial"));
      routes.append(node);
    }
    crossbar->attach({3, 512, &kNodeNames}, routes);
    run_until(0ns);
  }

  void send(NodeId from, NodeId to, std::uint8_t kind = WEIR_KIND_MESSAGE, std::uint8_t mark = 0) {
    taps[from]->send(packet_of(header_of(kind, to), 512, mark));
  }
};

}  // namespace

TEST_CASE("A packet cuts through a switch") {
  Star star;
  star.send(0, 2);
  star.run_until(1ms);
  CHECK(star.taps[2]->got.at(0).head == 166ns);  // 25 + 16 + 100 + 25
  CHECK(star.taps[2]->got.at(0).tail == 694ns);
  CHECK(star.taps[1]->got.empty());
}

TEST_CASE("A packet cannot leave a switch faster than it comes") {
  Star star(Assignments{{"link0.bandwidth", "100 MB/s"}});
  star.send(0, 2);
  star.run_until(1ms);
  CHECK(star.taps[2]->got.at(0).tail == 5590ns);  // 25 + 5280, + 160 for the header + 100, + 25
}

TEST_CASE("Two packets for one output go one after the other") {
  Star star;
  star.send(0, 2);
  star.send(1, 2);
  star.run_until(1ms);
  CHECK(star.taps[2]->got.at(1).head == 694ns);  // 166 + 528
}

TEST_CASE("A full switch pushes back and loses nothing") {
  Star star;
  star.taps[2]->closed = {invoke_lane};
  for (std::uint8_t i = 0; i < 40; ++i) star.send(0, 2, WEIR_KIND_INVOKE, i);
  star.run_until(1ms);
  // 4 at the receiver, 1 + 16 in the central queue and 4 at the switch's input.
  CHECK(star.taps[0]->port().queued(invoke_lane) == 15);

  star.send(0, 2);
  star.run_until(2ms);
  CHECK(star.taps[2]->got.at(0).head == 1ms + 166ns);

  star.taps[2]->open(invoke_lane);
  star.run_until(3ms);
  REQUIRE(star.taps[2]->got.size() == 41);
  for (std::uint8_t i = 0; i < 40; ++i) CHECK(star.taps[2]->got[i + 1].payload[0] == i);
}

TEST_CASE("Inputs share a congested output evenly") {
  Star star(Assignments{{"switch.queue", "0"}});
  for (int i = 0; i < 50; ++i) {
    star.send(0, 2);
    star.send(1, 2);
  }
  star.run_until(166ns + 40 * 528ns - 1ns);
  const std::vector<Packet>& got = star.taps[2]->got;
  CHECK(got.size() == 40);
  CHECK(std::count_if(got.begin(), got.end(), [](const Packet& packet) { return packet.header.source == 0; }) == 20);
}

}  // namespace weir::test
