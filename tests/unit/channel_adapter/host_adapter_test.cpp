#include "devices/channel_adapter/host_adapter.hpp"

#include "support/network.hpp"

namespace weir::test {
namespace {

// Every access takes 100 ns.
struct FixedMemory : sc_core::sc_module {
  std::vector<std::uint8_t> bytes = std::vector<std::uint8_t>(1 << 16);
  TargetSocket socket;

  explicit FixedMemory(const sc_module_name& name)
      : sc_module(name), socket("socket", [this](Transaction& transaction, sc_core::sc_time& delay) {
          const std::span<std::uint8_t> data = data_of(transaction);
          std::uint8_t* held = &bytes.at(transaction.get_address());
          std::memcpy(transaction.is_read() ? data.data() : held, transaction.is_read() ? held : data.data(),
                      data.size());
          Access(transaction, delay).take(100ns);
        }) {}
};

struct AdapterNode : Device {
  FixedMemory memory{"memory"};
  std::unique_ptr<HostAdapter> adapter = make<HostAdapter>(child("adapter"), 0, memory.bytes.size());
  Probe cpu{"cpu", adapter->add_register_port()};

  AdapterNode(const sc_module_name& name, const Config& config) : Device(name, config) {
    adapter->dma.socket.bind(memory.socket);
  }
};

struct AdapterBench : LinkBench {
  static constexpr std::uint32_t kData = 4096;
  std::unique_ptr<AdapterNode> host = make<AdapterNode>(child("host"));

  explicit AdapterBench(const Assignments& assignments = {}) : LinkBench(assignments) {
    connect(*host->adapter);
    run_until(0ns);
  }

  void post(std::uint32_t slot, std::uint32_t operation, Header header, std::uint32_t buffer, std::uint32_t length) {
    const weir_work work{header, operation, buffer, length, {}};
    std::memcpy(&host->memory.bytes[64 * slot], &work, sizeof work);
    host->cpu.write(WEIR_ADAPTER_DOORBELL, 64 * slot);
  }

  weir_work_outcome outcome(std::uint32_t slot) const {
    weir_work work{};
    std::memcpy(&work, &host->memory.bytes[64 * slot], sizeof work);
    return work.outcome;
  }
};

}  // namespace

TEST_CASE("A send is fetched by DMA and cut into packets") {
  AdapterBench bench(Assignments{{"host.adapter.message_time", "1 us"}});
  bench.host->memory.bytes[AdapterBench::kData + 512] = 42;
  bench.post(0, WEIR_WORK_SEND, header_of(WEIR_KIND_MESSAGE), AdapterBench::kData, 600);
  CHECK(bench.host->cpu.delay == 50ns);
  bench.run_until(1ms);

  REQUIRE(bench.tap->got.size() == 2);
  CHECK(bench.tap->got[0].head == 1275ns);  // doorbell 50, descriptor 100, work 1000, data 100, link 25
  CHECK(bench.tap->got[1].head == 1275ns + 528ns);
  CHECK(bench.tap->got[1].payload.size() == 88);
  CHECK(bench.tap->got[1].payload[0] == 42);
  CHECK(bench.outcome(0).status == WEIR_WORK_DONE);
  CHECK(bench.counter("host.adapter.io_bytes") == 600);
}

TEST_CASE("A receive interrupts once its data and its outcome are in memory") {
  AdapterBench bench;
  bench.post(0, WEIR_WORK_RECEIVE, header_of(0, 0, 5), AdapterBench::kData, 1000);
  bench.run_until(1us);
  bench.tap->send(packet_of(header_of(WEIR_KIND_MESSAGE_END, 1, 5), 100, 1));

  bench.run_until(1340ns);
  CHECK_FALSE(bench.host->adapter->interrupt.level());
  bench.run_until(1341ns);  // link 25 + 116, data 100, outcome 100
  CHECK(bench.host->adapter->interrupt.level());
  CHECK(bench.outcome(0).length == 100);
  CHECK(bench.host->memory.bytes[AdapterBench::kData + 99] == 100);
  bench.host->cpu.write(WEIR_ADAPTER_ACKNOWLEDGE, 1);
  CHECK_FALSE(bench.host->adapter->interrupt.level());
}

TEST_CASE("A message that is early or too long for its buffer is not lost") {
  AdapterBench bench(Assignments{{"host.adapter.backlog", "600 B"}});
  bench.tap->send(packet_of(header_of(WEIR_KIND_MESSAGE, 1), 512));
  bench.tap->send(packet_of(header_of(WEIR_KIND_MESSAGE_END, 1), 512));
  bench.run_until(1ms);
  CHECK(bench.counter("host.adapter.port.held") == 1);

  bench.post(0, WEIR_WORK_RECEIVE, {}, AdapterBench::kData, 700);
  bench.post(1, WEIR_WORK_RECEIVE, {}, AdapterBench::kData + 700, 324);
  bench.run_until(2ms);
  CHECK(bench.outcome(0).status == WEIR_WORK_MORE);
  CHECK(bench.outcome(1).status == WEIR_WORK_DONE);
  const auto first = bench.host->memory.bytes.begin() + AdapterBench::kData;
  CHECK(std::vector(first, first + 1024) == packet_of({}, 1024).payload);
}

TEST_CASE("The parts of two handlers' messages do not mix") {
  AdapterBench bench;
  for (const std::uint8_t kind : {WEIR_KIND_MESSAGE, WEIR_KIND_MESSAGE_END}) {
    for (const std::uint8_t sender : {1, 2}) {
      Header header = header_of(kind, 1);
      header.serial = sender;
      bench.tap->send(packet_of(header, 1, sender));
    }
  }
  bench.post(0, WEIR_WORK_RECEIVE, {}, AdapterBench::kData, 2);
  bench.post(1, WEIR_WORK_RECEIVE, {}, AdapterBench::kData + 2, 2);
  bench.run_until(1ms);
  const auto first = bench.host->memory.bytes.begin() + AdapterBench::kData;
  CHECK(std::vector(first, first + 4) == std::vector<std::uint8_t>{1, 1, 2, 2});
}

TEST_CASE("A descriptor that reaches outside memory or the network is refused") {
  AdapterBench bench;
  bench.post(0, WEIR_WORK_RECEIVE, {}, 65'000, 1000);
  CHECK_THAT(bench.host->cpu.refusal(), contains("not in memory"));
  bench.post(0, WEIR_WORK_SEND, header_of(WEIR_KIND_MESSAGE, 9), 0, 0);
  CHECK_THAT(bench.host->cpu.refusal(), contains("node 9"));
}

}  // namespace weir::test
