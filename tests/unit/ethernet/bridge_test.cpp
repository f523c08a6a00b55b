#include <weir/abi/memory_map.h>

#include "devices/bridge/disk_engine.hpp"
#include "devices/ethernet/frame_engine.hpp"
#include "net/crossbar.hpp"
#include "support/network.hpp"

namespace weir::test {
namespace {

constexpr std::uint32_t kCommand = WEIR_RAM_BASE;
constexpr std::uint32_t kRing = WEIR_RAM_BASE + 0x100;
constexpr std::uint32_t kData = WEIR_RAM_BASE + 0x1000;
constexpr std::uint32_t kEntries = 16;

// A memory and a bridge, whose hart 0 notes when each event on queue 1 comes.
class Board final : public Device {
 public:
  Board(const sc_module_name& name, const Config& config) : Device(name, config) {
    bridge->interrupt(0).connect([this](bool level) {
      if (!level) return;
      events.push_back(now());
      bridge->interrupt(0).set(false);
    });
  }

  template <class T>
  void ring(std::uint32_t doorbell, const T& record) {
    ram->load(kCommand - WEIR_RAM_BASE, {reinterpret_cast<const std::uint8_t*>(&record), sizeof record});
    hart.write(doorbell, kCommand);
    CHECK(hart.refusal().empty());
  }

  void post(Command command, NodeId tell) {
    command.signals[0] = {tell, 1, 0};
    ring(WEIR_CLUSTER_POST, command);
  }

  std::vector<std::uint8_t> data(std::size_t bytes) const {
    const auto found = ram->peek(kData - WEIR_RAM_BASE, bytes);
    return {found.begin(), found.end()};
  }

  std::uint64_t io_bytes() const { return bridge->counter("read_bytes") + bridge->counter("written_bytes"); }

  std::unique_ptr<Ram> ram = make<Ram>(child("memory"));
  std::unique_ptr<Bridge> bridge = make<Bridge>(child("bridge"), *ram, 1);
  Probe hart{"hart", bridge->registers(0)};
  std::vector<Picos> events;
};

// Three boards on a fabric. Memory takes no time, so a command starts 30 ns after it is posted.
struct Cluster : Bench {
  explicit Cluster(Assignments assignments) : Bench(with_instant_memory(std::move(assignments))) {
    for (NodeId node = 0; node < 3; ++node) {
      Board& board = *boards.emplace_back(make<Board>(child(kNodeNames[node])));
      Port::connect(board.bridge->port(), fabric->add_port(fabric->child("port" + std::to_string(node))), *link);
      board.bridge->attach({node, 512, &kNodeNames});
    }
    fabric->attach({3, 512, &kNodeNames}, [](NodeId to) { return to; });
  }

  static Assignments with_instant_memory(Assignments assignments) {
    assignments.insert(assignments.begin(),
                       {{"n*.memory.timing.model", "fixed"}, {"n*.memory.timing.latency", "0 ns"}});
    return assignments;
  }

  void start() {
    run_until(0ns);
    for (auto& board : boards) board->ring(WEIR_CLUSTER_OPEN_QUEUE, weir_event_queue{1, kRing, kEntries, 1});
  }

  Board& operator[](std::size_t node) { return *boards[node]; }

  Slot<Link> link{*this, "link", "serial"};
  Slot<Crossbar> fabric{*this, "fabric", "central_queue"};
  std::vector<std::unique_ptr<Board>> boards;
};

// A byte a nanosecond. A hop's head takes 25 + 16 + 100 + 25 = 166 ns.
const Assignments kSwitched;
// A byte a nanosecond, and 60 ns for each burst.
const Assignments kBus{
    {"fabric.model", "bus"}, {"fabric.bandwidth", "1 GB/s"}, {"link.model", "parallel"}, {"link.latency", "1 ns"}};

Command copy_of(std::uint32_t bytes, NodeId from, NodeId to) {
  return {WEIR_COPY, 0, bytes, {from, kData}, {to, kData}, {}, 0, 0, {}};
}

struct DiskCluster : Cluster {
  // A sector passes in 10 us.
  DiskCluster() : Cluster(Assignments{{"disk.bandwidth", "51.2 MB/s"}}) { start(); }

  // How long the controller's own read takes.
  Picos read(std::uint32_t sector, std::uint32_t sectors, Picos at) {
    run_until(at);
    (*this)[0].post({WEIR_READ_DISK, 0, sectors * WEIR_SECTOR_BYTES, {}, {0, kData}, {}, 0, sector, {}}, 0);
    const std::size_t before = (*this)[0].events.size();
    while ((*this)[0].events.size() == before && now() < at + 1s) run_until(now() + 1us);
    return (*this)[0].events.back() - at - 30ns;
  }

  Volume volume;
  Slot<Disk> disk{*this, "disk", "tracked"};
  std::unique_ptr<DiskEngine> engine = make<DiskEngine>((*this)[0].child("engine"), *(*this)[0].bridge, *disk, volume);
};

}  // namespace

TEST_CASE("A remote write is announced when its end, of 40 bytes, has followed its packets") {
  Cluster cluster(kSwitched);
  cluster.start();
  const std::vector<std::uint8_t> bytes = packet_of({}, 1024).payload;
  cluster[0].ram->load(kData - WEIR_RAM_BASE, bytes);
  cluster[0].post(copy_of(1024, 0, 1), 1);
  cluster.run_until(1ms);
  CHECK(cluster[1].events == std::vector<Picos>{30ns + 166ns + 2 * 528ns + 40ns});
  CHECK(cluster[1].data(1024) == bytes);
}

TEST_CASE("A copy between two other nodes takes a command there and an event back") {
  Cluster cluster(kSwitched);
  cluster.start();
  cluster[0].post(copy_of(4, 1, 2), 0);
  cluster.run_until(1ms);
  CHECK(cluster[0].events == std::vector<Picos>{30ns + (166ns + 72ns) + (166ns + 20ns + 40ns) + (166ns + 32ns)});
  CHECK(cluster[0].io_bytes() == 0);
}

TEST_CASE("Transfers between different nodes pass side by side on a switch") {
  Cluster cluster(kSwitched);
  cluster.start();
  cluster[0].post(copy_of(5120, 0, 1), 1);
  cluster[1].post(copy_of(5120, 1, 2), 2);
  cluster.run_until(1ms);
  CHECK(cluster[1].events == std::vector<Picos>{30ns + 166ns + 10 * 528ns + 40ns});
  CHECK(cluster[2].events == cluster[1].events);
}

TEST_CASE("On a bus they take turns") {
  Cluster cluster(kBus);
  cluster.start();
  cluster[0].post(copy_of(5120, 0, 1), 1);
  cluster[1].post(copy_of(5120, 1, 2), 2);
  cluster.run_until(1ms);
  const Picos data_over = 30ns + 1ns + 20 * 572ns;
  CHECK(cluster[1].events == std::vector<Picos>{data_over + 84ns + 1ns});
  CHECK(cluster[2].events == std::vector<Picos>{data_over + 2 * 84ns + 1ns});
  CHECK(cluster.fabric->counter("busy_ps") == (20 * 572 + 2 * 84) * 1000);
}

TEST_CASE("A slow memory holds a remote write back, and loses none of it") {
  Cluster cluster(Assignments{{"n1.memory.timing.latency", "10 us"}});
  cluster.start();
  cluster[0].post(copy_of(100 * 512, 0, 1), 1);
  cluster.run_until(10us);
  CHECK(cluster[1].io_bytes() == 1024 + 512);
  CHECK(cluster[0].io_bytes() < 40 * 512);
  cluster.run_until(1ms);
  CHECK(cluster[1].io_bytes() == 100 * 512);
}

TEST_CASE("Frames are gathered from other nodes and leave back to back, and one that comes in waits for a buffer") {
  Cluster cluster(Assignments{{"n1.ethernet.wire.bandwidth", "100 MB/s"}});
  const auto ethernet = make<FrameEngine>(cluster[1].child("ethernet"), *cluster[1].bridge);
  std::vector<std::pair<Picos, Frame>> got;
  EthernetPort client(cluster[2].child("client"), [&](const Frame& frame) { got.emplace_back(now(), frame); });
  ethernet->plug(client);
  CHECK_THROWS_AS(ethernet->plug(client), InputError);
  cluster.start();

  const Frame frame = packet_of({}, 476).payload;  // With the wire's 24 bytes, it takes 5 us.
  cluster[1].ram->load(kData - WEIR_RAM_BASE, std::span(frame).first(76));
  cluster[0].ram->load(kData - WEIR_RAM_BASE, std::span(frame).subspan(76));
  for (int count = 0; count < 12; ++count)
    cluster[1].post({WEIR_SEND_FRAME, 1, 76, {1, kData}, {}, {0, kData}, 400, 0, {}}, 1);
  client.send(frame);
  cluster.run_until(1ms);
  const Picos fetched = 30ns + (166ns + 20ns) + (166ns + 416ns);
  CHECK(cluster[1].events.at(0) == fetched);
  CHECK(got.at(0) == std::pair{fetched + 5us + 5us, frame});
  CHECK(got.at(11) == std::pair{fetched + 12 * 5us + 5us, frame});

  cluster[2].post({WEIR_RECEIVE_FRAME, 1, WEIR_MAX_FRAME, {}, {2, kData}, {}, 0, 0, {}}, 2);
  cluster.run_until(2ms);
  CHECK(cluster[2].events == std::vector<Picos>{1ms + 30ns + (166ns + 72ns) + (166ns + 492ns + 40ns)});
  CHECK(cluster[2].data(476) == frame);
}

TEST_CASE_METHOD(DiskCluster, "A seek takes 2 ms, and 20 us for each track") {
  CHECK(read(10 * 2048, 32, 0ms) == 2ms + 10 * 20us + 320us);
  CHECK(read(7 * 2048, 1, 10ms) == 2ms + 3 * 20us + 10us);
  CHECK(read(7 * 2048 + 1000, 1, 20ms) == 2ms + 10us);
}

TEST_CASE_METHOD(DiskCluster, "An idle disk reads 64 sectors ahead, and the cache keeps the last 256") {
  CHECK(read(0, 32, 0ms) == 320us);
  CHECK(read(32, 96, 10ms) == 320us);
  CHECK(read(0, 8, 20ms) == 0us);
  CHECK(read(192, 72, 30ms) == 720us);
  CHECK(engine->counter("hit_bytes") == 72 * 512);
  CHECK(disk->counter("seeks") == 0);
  CHECK(read(0, 8, 40ms) == 2ms + 80us);
}

TEST_CASE_METHOD(DiskCluster, "A command stops the reading ahead after the sector that is under the head") {
  CHECK(read(0, 8, 0ms) == 80us);
  CHECK(read(1000, 1, 105us) == 5us + 2ms + 10us);
}

}  // namespace weir::test
