#include "net/outbox.hpp"
#include "net/port_sockets.hpp"
#include "support/network.hpp"

namespace weir::test {
namespace {

struct TwoTaps : LinkBench {
  std::unique_ptr<Tap> far = make<Tap>(child("far"));

  explicit TwoTaps(const Assignments& assignments = {}) : LinkBench(assignments) {
    connect(*far);
    run_until(0ns);
  }
};

}  // namespace

TEST_CASE("Credits count from when they arrive, in whatever order they were given back") {
  Credits credits(3);
  for (int i = 0; i < 3; ++i) credits.use(0ns);
  CHECK(credits.next() == kNever);
  for (const Picos arrival : {30ns, 34ns, 25ns}) credits.give_back(arrival);
  CHECK(credits.next() == 25ns);
  CHECK(credits.held_at(31ns) == 2);
  credits.use(26ns);
  CHECK(credits.next() == 30ns);
  credits.use(40ns);
  CHECK(credits.next() == 0ns);
}

TEMPLATE_TEST_CASE_SIG("A link has the same times whether its ports call each other or use TLM sockets", "",
                       ((bool has_sockets), has_sockets), false, true) {
  LinkBench bench(Assignments{{"link.credits", "1"}});
  const auto far = make<Tap>(bench.child("far"));
  bench.connect(*far);
  std::optional<PortSockets> one, other;
  if (has_sockets) {
    one.emplace("one", bench.tap->port());
    other.emplace("other", far->port());
    one->out.bind(other->in);
    other->out.bind(one->in);
  }
  bench.run_until(0ns);
  for (int i = 0; i < 2; ++i) bench.tap->send(packet_of(header_of(WEIR_KIND_MESSAGE), 512));
  bench.run_until(1ms);
  CHECK(far->got.at(1).head == 603ns);  // tail at 553, credit back at 578, 25 ns of flight
  CHECK(far->got.at(1).tail == 603ns + 528ns);
  CHECK(far->got.at(1).payload == packet_of({}, 512).payload);
}

TEST_CASE("A packet is offered when its header has arrived") {
  TwoTaps bench;
  bench.tap->send(packet_of(header_of(WEIR_KIND_MESSAGE), 512));

  bench.run_until(40ns);
  CHECK(bench.far->got.empty());
  bench.run_until(41ns);  // 25 ns of flight + 16 bytes
  REQUIRE(bench.far->got.size() == 1);
  CHECK(bench.far->got[0].head == 25ns);
  CHECK(bench.far->got[0].tail == 553ns);  // 25 + 16 + 512
  CHECK(bench.far->got[0].payload == packet_of({}, 512).payload);
}

TEST_CASE("Packets follow each other at the link's bandwidth") {
  TwoTaps bench(Assignments{{"link.bandwidth", "1 Gb/s"}});
  for (int i = 0; i < 10; ++i) bench.tap->send(packet_of(header_of(WEIR_KIND_MESSAGE), 109));
  bench.run_until(1ms);
  CHECK(bench.far->got.at(9).tail == 10us + 25ns);  // 125 bytes take 1 us
  CHECK(bench.counter("tap.port.busy_ps") == 10'000'000);
}

TEST_CASE("A held lane stops its sender and no other lane") {
  TwoTaps bench;
  bench.far->closed = {plain_lane};
  for (std::uint8_t i = 0; i < 6; ++i) bench.tap->send(packet_of(header_of(WEIR_KIND_MESSAGE), 1, i));
  bench.run_until(1us);
  CHECK(bench.tap->port().queued(plain_lane) == 2);  // four credits

  bench.tap->send(packet_of(header_of(WEIR_KIND_INVOKE), 0));
  bench.run_until(2us);
  CHECK(bench.far->got.at(0).head == 1025ns);

  bench.far->open(plain_lane);
  bench.run_until(3us);
  REQUIRE(bench.far->got.size() == 7);
  for (std::uint8_t i = 0; i < 6; ++i) CHECK(bench.far->got[i + 1].payload[0] == i);
}

TEST_CASE("Lanes take turns on a busy link") {
  TwoTaps bench;
  for (int i = 0; i < 3; ++i) bench.tap->send(packet_of(header_of(WEIR_KIND_STREAM), 512));
  bench.tap->send(packet_of(header_of(WEIR_KIND_MESSAGE), 0));
  bench.run_until(1ms);
  CHECK(bench.far->got.at(1).lane() == plain_lane);
  CHECK(bench.far->got.at(1).head == 553ns);
}

TEST_CASE("An outbox keeps the order within a queue and interleaves other queues") {
  TwoTaps bench;
  Outbox outbox(bench.tap->port(), bench.tap->network());
  outbox.add(header_of(WEIR_KIND_MESSAGE, 1, 7), std::vector<std::uint8_t>(8 * 512, 'a'));
  outbox.add(header_of(WEIR_KIND_MESSAGE, 1, 7), {'b'});
  outbox.add(header_of(WEIR_KIND_MESSAGE, 1, 8), {'c'});
  bench.run_until(1ms);

  std::string order;
  for (const Packet& packet : bench.far->got) {
    order += static_cast<char>(packet.header.kind == WEIR_KIND_MESSAGE_END ? std::toupper(packet.payload[0])
                                                                           : packet.payload[0]);
  }
  CHECK(order == "aaaaCaaaAB");  // one packet is on the link and two are queued when the others are added
}

}  // namespace weir::test
