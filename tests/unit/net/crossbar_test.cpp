#include "net/crossbar.hpp"

#include "base/random.hpp"
#include "support/network.hpp"

namespace weir::test {
namespace {

// Taps on one switch, three unless it is told.
struct Star : Bench {
  Slot<Crossbar> crossbar{*this, "switch", "central_queue"};
  std::vector<std::unique_ptr<Tap>> taps;
  std::vector<Slot<Link>> links;

  explicit Star(const Assignments& assignments = {}, NodeId count = 3) : Bench(assignments) {
    for (NodeId node = 0; node < count; ++node) {
      const std::string index = std::to_string(node);
      Tap& tap = *taps.emplace_back(make<Tap>(child("tap" + index)));
      tap.attach({node, 512, &kNodeNames});
      Port::connect(tap.port(), crossbar->add_port(crossbar->child("port" + index)),
                    *links.emplace_back(*this, "link" + index, "serial"));
    }
    crossbar->attach({count, 512, &kNodeNames}, [](NodeId to) { return to; });
    run_until(0ns);
  }

  void send(NodeId from, NodeId to, std::uint8_t kind = WEIR_KIND_MESSAGE, std::uint8_t mark = 0) {
    taps[from]->send(packet_of(header_of(kind, to), 512, mark));
  }

  // The senders of what a tap has got, as digits.
  std::string senders_to(NodeId node) const {
    std::string senders;
    for (const Packet& packet : taps[node]->got) senders += std::to_string(packet.header.source);
    return senders;
  }
};

// Tap 2 starts 10 ns before tap 1, and that 10 ns before tap 0. Each sends three packets to tap 3, 528 ns apart.
std::string order_of_service(const char* crossbar, const char* arbiter, const Assignments& more = {}) {
  Assignments assignments{{"switch.model", crossbar}, {"switch.arbiter.model", arbiter}};
  assignments.insert(assignments.end(), more.begin(), more.end());
  Star star(assignments, 4);
  for (NodeId from = 3; from-- > 0;) {
    for (int i = 0; i < 3; ++i) star.send(from, 3);
    star.run_until(now() + 10ns);
  }
  star.run_until(1ms);
  return star.senders_to(3);
}

// The share of the outputs' capacity that is used when every input always has a packet for some random output.
double saturation(const char* crossbar, NodeId ports) {
  constexpr int kSlots = 1500;
  Star star(Assignments{{"switch.model", crossbar}}, ports);
  Random random(1);
  for (int i = 0; i < kSlots * ports; ++i) star.send(i % ports, random.below(ports));
  star.run_until(kSlots * 528ns);
  return std::accumulate(star.taps.begin(), star.taps.end(), 0.0,
                         [](double sum, const auto& tap) { return sum + tap->got.size(); }) /
         kSlots / ports;
}

void check_a_blocked_lane_holds_up_no_other(const Assignments& assignments) {
  Star star(assignments);
  star.taps[2]->closed = {invoke_lane};
  for (std::uint8_t i = 0; i < 40; ++i) star.send(0, 2, WEIR_KIND_INVOKE, i);
  star.run_until(1ms);
  for (int i = 0; i < 10; ++i) star.send(0, 2);
  star.run_until(2ms);
  CHECK(star.taps[2]->got.size() == 10);

  star.taps[2]->open(invoke_lane);
  star.run_until(3ms);
  REQUIRE(star.taps[2]->got.size() == 50);
  for (std::uint8_t i = 0; i < 40; ++i) CHECK(star.taps[2]->got[i + 10].payload[0] == i);
}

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

TEST_CASE("An ideal switch adds only the time of the header, and never pushes back") {
  Star star(Assignments{{"switch.model", "ideal"}});
  star.send(0, 1);
  star.taps[2]->closed = {plain_lane};
  for (int i = 0; i < 100; ++i) star.send(0, 2);
  star.run_until(1ms);
  CHECK(star.taps[1]->got.at(0).head == 66ns);  // 25 + 16 + 25
  CHECK(star.taps[0]->port().queued(plain_lane) == 0);
}

TEST_CASE("Store-and-forward waits for the tail, so a short packet can pass a long one") {
  Star star(Assignments{{"switch.model", "store_and_forward"}});
  star.send(0, 2);
  star.run_until(100ns);
  star.taps[1]->send(packet_of(header_of(WEIR_KIND_MESSAGE, 2), 16));
  star.run_until(1ms);
  CHECK(star.taps[2]->got.at(0).head == 282ns);  // 100 + 25 + 32 + 100 + 25
  CHECK(star.taps[2]->got.at(1).head == 678ns);  // 25 + 528 + 100 + 25
  CHECK(star.taps[2]->got.at(1).tail == 1206ns);
}

TEST_CASE("In an input queue, a packet for a free output waits behind one for a busy output") {
  Star star(Assignments{{"switch.model", "input_queued"}});
  star.send(0, 2);
  star.send(1, 2);
  star.send(1, 0);
  star.run_until(1ms);
  CHECK(star.taps[2]->got.at(0).head == 166ns);
  CHECK(star.taps[2]->got.at(1).head == 166ns + 528ns);
  CHECK(star.taps[0]->got.at(0).head == 166ns + 2 * 528ns);  // A central queue sends it 528 ns sooner.
}

// Karol, Hluchyj and Morgan (1987): 75% for 2 ports, 61.8% for 8, and towards 2 - sqrt(2) = 58.6%.
TEST_CASE("Two input queues saturate at 75%") { CHECK(saturation("input_queued", 2) == Approx(0.75).margin(0.015)); }
TEST_CASE("Eight input queues saturate at 62%") { CHECK(saturation("input_queued", 8) == Approx(0.618).margin(0.01)); }
TEST_CASE("32 input queues saturate at 59%") { CHECK(saturation("input_queued", 32) == Approx(0.593).margin(0.007)); }
TEST_CASE("Output queues do not saturate") { CHECK(saturation("ideal", 8) > 0.97); }

// The first packet finds the output free. After that, all three inputs have one waiting until they run out.
TEST_CASE("A central queue serves the oldest packet") {
  CHECK(order_of_service("central_queue", "oldest_first") == "210210210");
}
TEST_CASE("A central queue serves inputs in turn") {
  CHECK(order_of_service("central_queue", "round_robin") == "201201201");
}
TEST_CASE("A central queue serves the lowest port") {
  CHECK(order_of_service("central_queue", "fixed_priority") == "200011122");
}
TEST_CASE("An ideal switch obeys its arbiter") { CHECK(order_of_service("ideal", "fixed_priority") == "200011122"); }
TEST_CASE("Store-and-forward obeys its arbiter") {
  CHECK(order_of_service("store_and_forward", "round_robin") == "201201201");
}
TEST_CASE("Input queues are served oldest first") {
  CHECK(order_of_service("input_queued", "oldest_first") == "210210210");
}
TEST_CASE("Input queues are served in turn") { CHECK(order_of_service("input_queued", "round_robin") == "201201201"); }
TEST_CASE("Input queues are served by priority") {
  CHECK(order_of_service("input_queued", "fixed_priority") == "200011122");
}

TEST_CASE("The arbiter gives out the places of a full central queue") {
  CHECK(order_of_service("central_queue", "fixed_priority", {{"switch.queue", "0"}}) == "200011122");
}

TEST_CASE("Packets that come at the same instant all face the arbiter") {
  Star star(Assignments{{"switch.arbiter.model", "fixed_priority"}});
  star.send(1, 2);
  star.send(0, 2);
  star.run_until(1ms);
  CHECK(star.senders_to(2) == "01");
}

TEST_CASE("Lanes share an output evenly, whatever the inputs' priority") {
  Star star(Assignments{{"switch.model", "input_queued"}, {"switch.arbiter.model", "fixed_priority"}});
  for (int i = 0; i < 4; ++i) {
    star.send(0, 2);
    star.send(1, 2, WEIR_KIND_STREAM);
  }
  star.run_until(1ms);
  CHECK(star.senders_to(2) == "01010101");
}

TEST_CASE("A blocked lane holds up no other in an input queue") {
  check_a_blocked_lane_holds_up_no_other({{"switch.model", "input_queued"}});
}

TEST_CASE("A blocked lane holds up no other in a full store-and-forward switch") {
  check_a_blocked_lane_holds_up_no_other(
      {{"switch.model", "store_and_forward"}, {"switch.arbiter.model", "round_robin"}});
}

}  // namespace weir::test
