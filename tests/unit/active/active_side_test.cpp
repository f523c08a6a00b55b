#include "active/active_side.hpp"

#include "support/network.hpp"

namespace weir::test {
namespace {

struct FakeCpu {
  CpuPort& port;
  Probe kernel{sc_core::sc_gen_unique_name("kernel"), port.kernel_registers.socket};
  Probe handler{sc_core::sc_gen_unique_name("handler"), port.handler_registers.socket};
  Probe memory{sc_core::sc_gen_unique_name("memory"), port.buffers};
  int wakes = 0;

  explicit FakeCpu(CpuPort& cpu_port) : port(cpu_port) {
    port.wake = [this] { ++wakes; };
  }

  bool interrupted() const { return port.queue().interrupt.level(); }
  std::uint32_t next() { return kernel.read(WEIR_DISPATCH_NEXT); }
  std::uint8_t load(std::uint32_t address) { return memory.read<std::uint8_t>(address - CpuPort::kBuffersBase); }
};

struct ActiveBench : LinkBench {
  std::unique_ptr<Device> node = make<Device>(child("node"));
  std::unique_ptr<ActiveSide> side;
  std::deque<FakeCpu> cpus;

  explicit ActiveBench(const Assignments& assignments = {}, std::uint32_t cpu_count = 1)
      : LinkBench(assignments), side(make<ActiveSide>(node->child("side"), *node, cpu_count)) {
    for (std::uint32_t i = 0; i < cpu_count; ++i) cpus.emplace_back(side->cpu_port(i));
    connect(*side);
    run_until(0ns);
    cpus[0].kernel.write(WEIR_DISPATCH_TABLE_ID, 1);
    cpus[0].kernel.write(WEIR_DISPATCH_TABLE_PC, 0x1234);
    cpus[0].kernel.write(WEIR_DISPATCH_ENABLE, 1);
  }

  static Header to_handler(std::uint8_t kind, std::uint32_t address, std::uint8_t serial = 0,
                           std::uint8_t cpu = WEIR_ANY_CPU) {
    Header header{1, 0, 0, kind, serial, address, 0, 1, cpu};
    if (kind != WEIR_KIND_INVOKE) weir_set_stream_name(&header, serial);
    return header;
  }

  void invoke(std::size_t args, std::uint32_t stream = 0, std::uint8_t serial = 0, std::uint8_t cpu = WEIR_ANY_CPU) {
    tap->send(packet_of(to_handler(WEIR_KIND_INVOKE, stream == 0 ? 0 : WEIR_STREAM_BASE + stream, serial, cpu), args));
  }

  void ask(std::uint32_t begin, std::uint32_t end, std::uint8_t serial = 0) {
    Packet packet{to_handler(WEIR_KIND_STREAM_ASK, WEIR_STREAM_BASE + begin, serial)};
    packet.set_payload<std::uint32_t>(WEIR_STREAM_BASE + end);
    tap->send(packet);
  }

  void fill(std::uint32_t offset, std::size_t bytes) {
    tap->send(packet_of(to_handler(WEIR_KIND_STREAM, WEIR_STREAM_BASE + offset), bytes, 1));
  }

  void pass(Picos time = 10us) { run_until(now() + time); }
  std::uint32_t last_credit() const { return tap->got.back().payload_as<std::uint32_t>().value() - WEIR_STREAM_BASE; }
};

}  // namespace

TEST_CASE("A handler starts before its packet has arrived and stalls on each line") {
  ActiveBench bench;
  FakeCpu& cpu = bench.cpus[0];
  bench.invoke(512);
  bench.run_until(48ns);
  CHECK_FALSE(cpu.interrupted());
  bench.run_until(49ns);  // link 25, header 16, dispatch 8
  CHECK(cpu.interrupted());
  CHECK(cpu.next() == WEIR_NEXT_FRESH);
  CHECK(cpu.kernel.read(WEIR_DISPATCH_ENTRY) == 0x1234);

  CHECK(cpu.load(WEIR_ARGS_BASE + 5) == 5);
  CHECK(cpu.memory.delay == 24ns);  // the first line is in at 25 + 16 + 32
  CHECK(cpu.memory.core.buffer_stall);
  cpu.load(WEIR_ARGS_BASE + 480);
  CHECK(cpu.memory.delay == 553ns - 49ns);
}

TEST_CASE("Direct access covers only the lines that are valid") {
  ActiveBench bench;
  bench.invoke(512);
  bench.run_until(140ns);  // 99 bytes of the payload are in
  bench.cpus[0].next();
  Transaction transaction;
  tlm::tlm_dmi dmi;
  prepare(transaction, tlm::TLM_READ_COMMAND, 0, nullptr, 0);
  REQUIRE(bench.cpus[0].memory.socket->get_direct_mem_ptr(transaction, dmi));
  CHECK(dmi.get_end_address() == 95);
}

TEST_CASE("A load from a packet that has not come blocks until it does") {
  ActiveBench bench;
  FakeCpu& cpu = bench.cpus[0];
  bench.invoke(0, 1000);
  bench.ask(0, 1000);
  bench.run_until(1us);
  cpu.next();
  cpu.load(WEIR_STREAM_BASE + 600);
  CHECK(cpu.memory.blocked());

  bench.fill(0, 512);
  bench.fill(512, 488);
  bench.run_until(1568ns);
  CHECK(cpu.wakes == 0);
  bench.run_until(1569ns);  // the second header: 1000 + 528 + 25 + 16
  CHECK(cpu.wakes == 1);
  CHECK(cpu.load(WEIR_STREAM_BASE + 600) == 89);
  CHECK(cpu.memory.delay == 96ns);  // the third line
}

TEST_CASE("Credit follows what the handler releases") {
  ActiveBench bench;
  FakeCpu& cpu = bench.cpus[0];
  bench.ask(0, 10'000);  // it may overtake the invocation
  bench.invoke(0, 10'000);
  bench.pass();
  CHECK(bench.last_credit() == 2048);  // four buffers

  for (std::uint32_t offset = 0; offset < 2048; offset += 512) bench.fill(offset, 512);
  bench.pass();
  cpu.next();
  Transaction transaction;
  tlm::tlm_dmi dmi;
  prepare(transaction, tlm::TLM_READ_COMMAND, WEIR_STREAM_BASE - CpuPort::kBuffersBase, nullptr, 0);
  REQUIRE(cpu.memory.socket->get_direct_mem_ptr(transaction, dmi));
  cpu.handler.write(WEIR_HANDLER_RELEASE, WEIR_STREAM_BASE + 1023);
  bench.pass();
  CHECK(bench.last_credit() == 2560);
  REQUIRE(!cpu.memory.invalidated.empty());
  CHECK(cpu.memory.invalidated.back() ==
        std::pair<std::uint64_t, std::uint64_t>{WEIR_STREAM_BASE - CpuPort::kBuffersBase,
                                                WEIR_STREAM_BASE - CpuPort::kBuffersBase + 511});
  CHECK(cpu.load(WEIR_STREAM_BASE + 512) == 1);
  cpu.load(WEIR_STREAM_BASE + 511);
  CHECK_THAT(cpu.memory.refusal(), contains("released"));
  cpu.load(WEIR_STREAM_BASE + 10'000);
  CHECK_THAT(cpu.memory.refusal(), contains("outside a stream of 10000 bytes"));

  cpu.kernel.write(WEIR_DISPATCH_FINISH, 1);
  bench.pass();
  CHECK(bench.last_credit() == 10'000);  // the rest is taken and dropped
}

TEST_CASE("A debugger sees what has arrived, and disturbs nothing") {
  ActiveBench bench;
  FakeCpu& cpu = bench.cpus[0];
  bench.invoke(8, 1000);
  bench.ask(0, 1000);
  bench.pass();
  bench.fill(0, 512);
  bench.pass();
  cpu.next();
  std::array<std::uint8_t, 16> bytes{};
  const auto debug = [&](tlm::tlm_command command, std::uint32_t address) {
    Transaction transaction;
    prepare(transaction, command, address - CpuPort::kBuffersBase, bytes.data(), bytes.size());
    return cpu.memory.socket->transport_dbg(transaction);
  };
  CHECK(debug(tlm::TLM_READ_COMMAND, WEIR_ARGS_BASE + 2) == 6);
  CHECK(bytes[5] == 7);
  CHECK(debug(tlm::TLM_WRITE_COMMAND, WEIR_STREAM_BASE + 510) == 2);
  CHECK(cpu.load(WEIR_STREAM_BASE + 511) == 3);
  CHECK(debug(tlm::TLM_READ_COMMAND, WEIR_STREAM_BASE + 512) == 0);
  CHECK(bench.side->current(0)->state == Invocation::State::ready);
  CHECK_THAT(bench.side->describe_buffers(), contains("0x10000000  stream from 0: 512 bytes, 512 valid"));
}

TEST_CASE("A later range gets credit only when the stream has reached it") {
  ActiveBench bench;
  bench.invoke(0, 300);
  bench.ask(100, 300);
  bench.ask(0, 100);
  bench.pass();
  CHECK(bench.tap->got.size() == 1);
  CHECK(bench.last_credit() == 100);
  bench.fill(0, 100);
  bench.pass();
  CHECK(bench.last_credit() == 300);

  bench.ask(50, 150);
  bench.pass();
  CHECK_THAT(bench.finding(), contains("overlap"));
}

TEST_CASE("A sender may overtake the invocation after a stream that was left unfilled") {
  ActiveBench bench;
  bench.invoke(0, 300);
  bench.ask(0, 100);
  bench.pass();
  bench.fill(0, 100);
  bench.pass();
  bench.cpus[0].next();
  bench.cpus[0].kernel.write(WEIR_DISPATCH_FINISH, 1);

  bench.ask(0, 200, 1);
  bench.invoke(0, 200, 1);
  bench.pass();
  CHECK(bench.finding().empty());
  CHECK(bench.last_credit() == 200);
}

TEST_CASE("Invocations wait in the network while the buffers are taken") {
  ActiveBench bench;
  for (std::uint8_t serial = 0; serial < 4; ++serial) bench.invoke(0, 5000, serial);
  bench.pass();
  CHECK(bench.counter("node.side.invocations") == 3);  // 1 buffer to send, and 3 * (1 + 4)

  bench.cpus[0].next();
  bench.cpus[0].kernel.write(WEIR_DISPATCH_FINISH, 1);
  bench.pass();
  CHECK(bench.counter("node.side.invocations") == 4);
}

TEST_CASE("Dispatch picks a free CPU unless the header names one") {
  ActiveBench bench({}, 3);
  bench.invoke(0, 0, 0, 0);
  bench.invoke(0, 0, 0, 0);
  bench.invoke(0);
  bench.pass();
  CHECK(bench.cpus[0].port.resident == 2);
  CHECK(bench.cpus[1].port.resident == 1);
  CHECK_FALSE(bench.cpus[2].interrupted());
}

TEST_CASE("The kernel is interrupted when a handler waits or its slice ends") {
  ActiveBench bench;
  FakeCpu& cpu = bench.cpus[0];
  bench.invoke(0);
  bench.invoke(0, 100);
  bench.run_until(1us);
  const std::uint32_t first = cpu.next() & ~WEIR_NEXT_FRESH;
  bench.run_until(51us - 1ns);
  CHECK_FALSE(cpu.interrupted());
  bench.run_until(51us);
  CHECK(cpu.interrupted());

  cpu.next();
  CHECK_FALSE(cpu.interrupted());
  cpu.load(WEIR_STREAM_BASE);
  CHECK(cpu.interrupted());
  CHECK(cpu.next() == first);
}

TEST_CASE("The send unit forwards a buffer as it fills and blocks when the way out is full") {
  ActiveBench bench;
  FakeCpu& cpu = bench.cpus[0];
  bench.tap->closed = {plain_lane};
  bench.invoke(512);
  bench.run_until(49ns);
  cpu.next();
  cpu.handler.write(WEIR_HANDLER_SEND_FROM, WEIR_ARGS_BASE);
  for (int i = 0; i < 6; ++i) {
    cpu.handler.write(WEIR_HANDLER_SEND_HEADER + 4, 512 | WEIR_KIND_MESSAGE_END << 16);
    CHECK(cpu.handler.blocked() == (i == 5));  // four credits and one place in the queue
    bench.pass();
  }
  bench.tap->open(plain_lane);
  bench.pass();
  CHECK(cpu.wakes == 1);
  CHECK(bench.tap->got.at(0).tail == 49ns + 528ns + 25ns);
  CHECK(bench.tap->got.at(0).payload == packet_of({}, 512).payload);
}

TEST_CASE("The ATB gives each run of slots to one stream") {
  Root root;
  const Slot<Atb> atb(root, "atb", "direct_mapped");
  const Atb::Slots first = atb->find_free(12).value();
  atb->set_reserved(first, true);
  CHECK_FALSE(atb->find_free(5));
  const Atb::Slots second = atb->find_free(4).value();
  atb->map(first, 6, 1);
  atb->map(second, 6, 2);
  CHECK(atb->translate(first, 6) == 1U);
  CHECK(atb->translate(second, 6) == 2U);
  CHECK_FALSE(atb->translate(second, 10));  // the same slot, another block
}

}  // namespace weir::test
