#include <deque>
#include <ranges>

#include "devices/seastar/uplink.hpp"
#include "mesh.hpp"

namespace weir::seastar {
namespace {

struct Arrival : Payload {
  Picos time;
};

// Sends a list of packets as fast as its router takes them, and keeps what comes.
struct Station : Device {
  Station(const sc_module_name& name, const Config& config) : Device(name, config) {
    uplink->port().on_room([this] { pump.at(now()); });
  }

  bool take(const Payload& packet, TraceMark /*last_seen*/) {
    if (packet.channel != closed_channel) received.push_back({packet, now()});
    return packet.channel != closed_channel;
  }

  void send_all() {
    for (unsigned channel = 0; channel < kChannels; ++channel) {
      for (auto& queue = waiting[channel]; !queue.empty() && uplink->can_send(channel); queue.pop_front())
        uplink->send(queue.front());
    }
  }

  Router router{*this, "seastar_router"};
  std::unique_ptr<Uplink> uplink = make<Uplink>(child("uplink"), std::bind_front(&Station::take, this));
  std::array<std::deque<Payload>, kChannels> waiting;
  std::vector<Arrival> received;
  int closed_channel = -1;
  Timer pump{*this, [this] { send_all(); }};
};

struct Stations : test::Bench {
  explicit Stations(const std::vector<Grid::Dimension>& shape, const test::Assignments& assignments = {})
      : Bench(assignments), mesh(*this, {shape}) {
    std::vector<std::pair<Router*, Endpoint*>> nodes;
    for (const NodeId id : mesh.ids) {
      Station& station = *all.emplace_back(make<Station>(child(fmt::format("node{}", id))));
      station.uplink->join(mesh.ids);
      nodes.emplace_back(&station.router, station.uplink.get());
    }
    mesh.join(nodes);
  }

  // Labels count the packets from one node to another on one channel.
  void send(std::uint16_t from, std::uint16_t to, std::uint8_t channel = 0) {
    Payload packet{.destination = to, .source = from, .channel = channel, .length = 64};
    packet.label = sent[{from, to, channel}]++;
    packet.bytes.fill(packet.label);
    all[from]->waiting[channel].push_back(packet);
    all[from]->pump.at(now());
  }

  bool all_came_in_order() const {
    decltype(sent) seen;
    for (std::uint16_t node = 0; node < static_cast<std::uint16_t>(all.size()); ++node) {
      for (const Payload& packet : all[node]->received) {
        if (packet.label != seen[{packet.source, node, packet.channel}]++) return false;
      }
    }
    return seen == sent;
  }

  std::size_t damaged_at(std::size_t node) const {
    return std::ranges::count_if(all[node]->received, [](const Payload& packet) {
      return std::ranges::count(packet.bytes, static_cast<std::uint8_t>(packet.label)) != 64;
    });
  }

  Picos arrival(std::size_t node, std::size_t index) const { return all[node]->received.at(index).time; }

  TestMesh mesh;
  std::vector<std::unique_ptr<Station>> all;
  std::map<std::array<std::uint16_t, 3>, std::uint32_t> sent;
};

constexpr Picos kPacketTime{25'600};  // 64 B at 2.5 GB/s
constexpr Picos kHop = kPacketTime + 25ns;

// Half the packets go nearly half way round every ring, which fills them all in one direction.
void saturate(Stations& net, std::uint64_t seed, unsigned packets_each) {
  Random random(seed);
  for (const NodeId from : net.mesh.ids) {
    std::uint32_t far = 0;
    for (std::uint32_t stride = 1; const auto [size, wraps] : net.mesh.grid().dimensions) {
      far += (from / stride + (size - 1) / 2) % size * stride;
      stride *= size;
    }
    for (unsigned i = 0; i < packets_each; ++i)
      net.send(from, i % 2 == 0 ? far : random.below(net.all.size()), random.below(8) == 0 ? 1 : 0);
  }
  CHECK(net.run().findings.empty());
  CHECK(net.all_came_in_order());
}

}  // namespace

TEST_CASE("A packet takes its own time and the latency at each hop, and the next follows at once") {
  Stations net({{5, false}, {5, true}});
  net.send(0, 24);  // four hops in x, and one round the back in y
  net.send(0, 24);
  net.send(7, 7);
  net.run();
  CHECK(net.arrival(24, 0) == 5 * kHop);
  CHECK(net.arrival(24, 1) == 5 * kHop + kPacketTime);
  CHECK(net.arrival(7, 0) == 0ns);
  CHECK(net.counter("node4.router.to24.packets") == 2);
}

TEST_CASE("A link with too few credits waits for them") {
  Stations net({Grid::Dimension{2}}, {{"topology.link.credits", "2"}, {"topology.link.latency", "100 ns"}});
  for (int i = 0; i < 3; ++i) net.send(0, 1);
  net.run();
  CHECK(net.arrival(1, 1) == 2 * kPacketTime + 100ns);
  CHECK(net.arrival(1, 2) == 2 * kPacketTime + 300ns);  // out, the credit back, and out again
}

TEST_CASE("Control passes data that is stuck, and the report says where that waits") {
  Stations net({Grid::Dimension{3}});
  net.all[2]->closed_channel = 0;
  for (int i = 0; i < 100; ++i) net.send(0, 2);
  net.run_until(10us);
  net.send(0, 2, 1);
  const Outcome& outcome = net.run();
  CHECK(net.all[2]->received.size() == 1);
  CHECK(net.arrival(2, 0) == 10us + 2 * kHop);
  const auto waits_at = [&](const char* port) {
    return std::ranges::any_of(outcome.findings, [&](const Finding& finding) { return finding.who->path() == port; });
  };
  CHECK(waits_at("node1.router.to2"));
  CHECK(waits_at("node2.router.local_port"));
}

TEST_CASE("At an output, control goes before data that has waited longer") {
  Stations net({Grid::Dimension{2}});
  for (int i = 0; i < 5; ++i) net.send(0, 1);
  net.run_until(10ns);
  net.send(0, 1, 1);
  net.run();
  CHECK(net.all[1]->received.at(1).channel == 1);
  CHECK(net.arrival(1, 1) == kHop + kPacketTime);
}

TEST_CASE("Another arbiter can favour the packets that pass through") {
  Stations net({Grid::Dimension{3}}, {{"node.crossbar.arbiter.model", "fixed_priority"}});
  for (int i = 0; i < 200; ++i) net.send(i % 2, 2);
  net.run();
  // Node 1 sends two before the first of node 0 has come, whose port is the lower.
  CHECK(net.all[2]->received.at(101).source == 0);
  CHECK(std::ranges::count(net.all[2]->received | std::views::take(102), 1, &Payload::source) == 2);
}

TEST_CASE("The farthest sender to one node is not crowded out by the nearest") {
  Stations net({Grid::Dimension{9}});
  for (std::uint16_t from = 1; from < 9; ++from) {
    for (int i = 0; i < 400; ++i) net.send(from, 0);
  }
  net.run_until(800 * kPacketTime);
  // Taking turns at each router would leave it one packet in 128.
  CHECK(std::ranges::count(net.all[0]->received, 8, &Payload::source) > 40);
}

TEST_CASE("A saturated ring with the smallest queues neither deadlocks nor reorders") {
  Stations net({Grid::Dimension{8, true}}, {{"topology.link.credits", "1"}});
  saturate(net, 1, 1000);
}

TEST_CASE("A saturated torus neither deadlocks nor reorders") {
  Stations net({{5, true}, {4, true}, {6, true}}, {{"topology.link.credits", "3"}});
  saturate(net, 2, 150);
}

TEST_CASE("A saturated torus with noisy links delivers everything intact and in order") {
  Stations net({{3, false}, {5, true}, {4, true}}, {{"topology.link.bit_error_rate", "1e-4"}});
  saturate(net, 3, 150);
  CHECK(net.counter("node0.router.to1.retries") > 0);
  for (std::size_t node = 0; node < net.all.size(); ++node) CHECK(net.damaged_at(node) == 0);
}

TEST_CASE("Bit errors cost retries at their rate, and each retry a round trip") {
  Stations net({Grid::Dimension{2}}, {{"topology.link.bit_error_rate", "2e-4"}});
  for (int i = 0; i < 10'000; ++i) net.send(0, 1);
  net.run();
  // A frame of 528 bits fails with chance 0.1002, so 1114 retries are expected, give or take 35.
  const auto retries = static_cast<std::int64_t>(net.counter("node0.router.to1.retries"));
  CHECK(retries == Approx(1114).margin(140));
  CHECK(net.arrival(1, 9999) == 10'000 * kPacketTime + 25ns + retries * (kPacketTime + 50ns));
  CHECK(net.damaged_at(1) == 0);
}

TEST_CASE("Corruption changes bytes and costs no retry") {
  Stations net({Grid::Dimension{2}}, {{"topology.link.corruption_rate", "0.1"}});
  for (int i = 0; i < 1000; ++i) net.send(0, 1);
  net.run();
  CHECK(net.damaged_at(1) == Approx(100).margin(40));
  CHECK(net.damaged_at(1) == net.counter("node0.router.corrupted"));
  CHECK(net.counter("node0.router.to1.retries") == 0);
}

}  // namespace weir::seastar
