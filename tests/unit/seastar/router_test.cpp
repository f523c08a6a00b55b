#include <deque>
#include <fmt/format.h>

#include "devices/seastar/network.hpp"
#include "support/bench.hpp"

namespace weir::seastar {
namespace {

// Sends a list of packets as fast as its router takes them, and keeps what comes.
struct Station : Device, Endpoint {
  Station(const sc_module_name& name, const Config& config) : Device(name, config) { router->attach(*this); }

  bool has_room_for(const Packet& packet) const override { return packet.channel != closed_channel; }
  void receive(const Packet& packet) override { received.emplace_back(packet).ready = now(); }
  void may_send() override { pump.at(now()); }

  void send_all() {
    for (unsigned channel = 0; channel < kChannels; ++channel) {
      for (auto& queue = waiting[channel]; !queue.empty() && router->can_send(channel); queue.pop_front())
        router->send(queue.front());
    }
  }

  std::unique_ptr<Router> router = make<Router>(child("router"));
  std::array<std::deque<Packet>, kChannels> waiting;
  std::vector<Packet> received;
  int closed_channel = -1;
  Timer pump{*this, [this] { send_all(); }};
};

struct Stations : test::Bench {
  explicit Stations(Grid shape, const test::Assignments& assignments = {}, std::uint32_t count = 0)
      : Bench(assignments), grid(shape) {
    std::vector<Router*> routers;
    while (all.size() < (count != 0 ? count : grid.places()))
      routers.push_back(all.emplace_back(make<Station>(child(fmt::format("node{}", all.size()))))->router.get());
    network.build(grid, routers);
  }

  // Labels count the packets from one node to another on one channel.
  void send(std::uint16_t from, std::uint16_t to, std::uint8_t channel = 0) {
    Packet packet{.channel = channel, .length = 64, .source = from, .destination = to};
    packet.label = sent[{from, to, channel}]++;
    packet.bytes.fill(packet.label);
    all[from]->waiting[channel].push_back(packet);
    all[from]->pump.at(now());
  }

  bool all_came_in_order() const {
    decltype(sent) seen;
    for (std::uint16_t node = 0; node < static_cast<std::uint16_t>(all.size()); ++node) {
      for (const Packet& packet : all[node]->received) {
        if (packet.label != seen[{packet.source, node, packet.channel}]++) return false;
      }
    }
    return seen == sent;
  }

  std::size_t damaged_at(std::size_t node) const {
    return std::ranges::count_if(all[node]->received, [](const Packet& packet) {
      return std::ranges::count(packet.bytes, static_cast<std::uint8_t>(packet.label)) != 64;
    });
  }

  Picos arrival(std::size_t node, std::size_t index) const { return all[node]->received.at(index).ready; }

  Grid grid;
  Component topology{child("topology")};
  Network network{topology};
  std::vector<std::unique_ptr<Station>> all;
  std::map<std::array<std::uint16_t, 3>, std::uint32_t> sent;
};

constexpr Picos kPacketTime{25'600};  // 64 B at 2.5 GB/s
constexpr Picos kHop = kPacketTime + 25ns;
constexpr std::array kTorus{true, true, true};

// Half the packets go nearly half way round every ring, which fills them all in one direction.
void saturate(Stations& net, std::uint64_t seed, unsigned packets_each) {
  Random random(seed);
  const Place size = net.grid.size;
  for (std::uint16_t from = 0; from < static_cast<std::uint16_t>(net.all.size()); ++from) {
    Place far = net.grid.place_of(from);
    for (unsigned d = 0; d < 3; ++d) far[d] = (far[d] + (size[d] - 1) / 2) % size[d];
    for (unsigned i = 0; i < packets_each; ++i) {
      const auto to = i % 2 == 0 ? far[0] + size[0] * (far[1] + size[1] * far[2]) : random.below(net.all.size());
      net.send(from, to, random.below(8) == 0 ? 1 : 0);
    }
  }
  CHECK(net.run().findings.empty());
  CHECK(net.all_came_in_order());
}

}  // namespace

TEST_CASE("Credits count from when they arrive") {
  Credits credits(3);
  for (int i = 0; i < 3; ++i) credits.use(0ns);
  CHECK(credits.held_from(1) == kNever);
  credits.give_back(25ns);
  CHECK(credits.held_from(1) == 25ns);
  CHECK(credits.held_from(2) == kNever);
  credits.give_back(30ns);
  credits.give_back(34ns);
  CHECK(credits.held_from(1) == 25ns);
  CHECK(credits.held_from(2) == 30ns);
  credits.use(26ns);
  CHECK(credits.held_from(2) == 34ns);
}

TEST_CASE("A grid is fitted round its nodes") {
  const auto fitted = [](Place size, std::uint32_t nodes) {
    Grid grid{size};
    return grid.fit(nodes) ? grid.size : Place{};
  };
  CHECK(fitted({}, 1) == Place{1, 1, 1});
  CHECK(fitted({}, 2) == Place{2, 1, 1});
  CHECK(fitted({}, 7) == Place{2, 2, 2});
  CHECK(fitted({}, 1000) == Place{10, 10, 10});
  CHECK(fitted({27, 16, 0}, 10368) == Place{27, 16, 24});
  CHECK(fitted({0, 1, 1}, 50) == Place{50, 1, 1});
  CHECK(fitted({2, 2, 2}, 9) == Place{});
}

TEST_CASE("Every route is a shortest one, through the dimensions in order") {
  const Grid grid{{4, 3, 6}, {true, false, true}};
  unsigned wrong = 0;
  for (std::uint32_t from = 0; from < grid.places(); ++from) {
    for (std::uint32_t to = 0; to < grid.places(); ++to) {
      const Place target = grid.place_of(to);
      int distance = 0;
      for (unsigned d = 0; d < 3; ++d) {
        const int apart = std::abs(target[d] - grid.place_of(from)[d]);
        distance += grid.torus[d] ? std::min(apart, grid.size[d] - apart) : apart;
      }
      std::uint32_t at = from;
      for (unsigned last = 0; distance-- > 0;) {
        const unsigned port = grid.route(grid.place_of(at), target);
        wrong += port < std::exchange(last, port);
        at = grid.neighbour(at, port).value();
      }
      wrong += at != to || grid.route(target, target) != kLocalPort;
    }
  }
  CHECK(wrong == 0);
}

TEST_CASE("A packet takes its own time and the latency at each hop, and the next follows at once") {
  Stations net({{5, 1, 5}, {false, false, true}});
  net.send(0, 24);  // four hops in x, and one round the back in z
  net.send(0, 24);
  net.send(7, 7);
  net.run();
  CHECK(net.arrival(24, 0) == 5 * kHop);
  CHECK(net.arrival(24, 1) == 5 * kHop + kPacketTime);
  CHECK(net.arrival(7, 0) == 0ns);
  CHECK(net.counter("node4.router.z_down.packets") == 2);
}

TEST_CASE("A link with too few credits waits for them") {
  Stations net({{2, 1, 1}}, {{"topology.link.credits", "2"}, {"topology.link.latency", "100 ns"}});
  for (int i = 0; i < 3; ++i) net.send(0, 1);
  net.run();
  CHECK(net.arrival(1, 1) == 2 * kPacketTime + 100ns);
  CHECK(net.arrival(1, 2) == 2 * kPacketTime + 300ns);  // out, the credit back, and out again
}

TEST_CASE("A place with no node still forwards") {
  Stations net({{2, 2, 1}}, {}, 3);
  net.send(2, 1);
  net.run();
  CHECK(net.arrival(1, 0) == 2 * kHop);
  CHECK(net.counter("topology.spare3.hops") == 1);
}

TEST_CASE("Control passes data that is stuck, and the report says where that waits") {
  Stations net(Grid{{3, 1, 1}});
  net.all[2]->closed_channel = 0;
  for (int i = 0; i < 100; ++i) net.send(0, 2);
  net.run_until(10us);
  net.send(0, 2, 1);
  const Outcome& outcome = net.run();
  CHECK(net.all[2]->received.size() == 1);
  CHECK(net.arrival(2, 0) == 10us + 2 * kHop);
  REQUIRE(outcome.findings.size() == 3);
  CHECK(outcome.findings[1].what == "8 packets of the data channel wait for room at x_up");
  CHECK(outcome.findings[2].what == "8 packets of the data channel wait for room at the NIC");
}

TEST_CASE("The farthest sender to one node is not crowded out by the nearest") {
  Stations net(Grid{{9, 1, 1}});
  for (std::uint16_t from = 1; from < 9; ++from) {
    for (int i = 0; i < 400; ++i) net.send(from, 0);
  }
  net.run_until(800 * kPacketTime);
  // Taking turns at each router would leave it one packet in 128.
  CHECK(std::ranges::count(net.all[0]->received, 8, &Packet::source) > 40);
}

TEST_CASE("A saturated ring with the smallest queues neither deadlocks nor reorders") {
  Stations net({{8, 1, 1}, kTorus}, {{"topology.link.credits", "2"}});
  saturate(net, 1, 1000);
}

TEST_CASE("A saturated torus neither deadlocks nor reorders") {
  Stations net({{5, 4, 6}, kTorus}, {{"topology.link.credits", "3"}});
  saturate(net, 2, 150);
}

TEST_CASE("A saturated torus with noisy links delivers everything intact and in order") {
  Stations net({{3, 5, 4}, {false, true, true}}, {{"topology.link.bit_error_rate", "1e-4"}});
  saturate(net, 3, 150);
  CHECK(net.counter("node0.router.x_up.retries") > 0);
  for (std::size_t node = 0; node < net.all.size(); ++node) CHECK(net.damaged_at(node) == 0);
}

TEST_CASE("Bit errors cost retries at their rate, and each retry a round trip") {
  Stations net({{2, 1, 1}}, {{"topology.link.bit_error_rate", "2e-4"}});
  for (int i = 0; i < 10'000; ++i) net.send(0, 1);
  net.run();
  // A frame of 528 bits fails with chance 0.1002, so 1114 retries are expected, give or take 35.
  const auto retries = static_cast<std::int64_t>(net.counter("node0.router.x_up.retries"));
  CHECK(retries == Approx(1114).margin(140));
  CHECK(net.arrival(1, 9999) == 10'000 * kPacketTime + 25ns + retries * (kPacketTime + 50ns));
  CHECK(net.damaged_at(1) == 0);
}

TEST_CASE("Corruption changes bytes and costs no retry") {
  Stations net({{2, 1, 1}}, {{"topology.link.corruption_rate", "0.1"}});
  for (int i = 0; i < 1000; ++i) net.send(0, 1);
  net.run();
  CHECK(net.damaged_at(1) == Approx(100).margin(40));
  CHECK(net.damaged_at(1) == net.counter("node0.router.corrupted"));
  CHECK(net.counter("node0.router.x_up.retries") == 0);
}

}  // namespace weir::seastar
