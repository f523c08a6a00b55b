#include "memory/ram.hpp"

#include "support/bench.hpp"

namespace weir::test {
namespace {

struct RamBench : Bench, sc_core::sc_module {
  explicit RamBench(const Assignments& assignments = {}, const sc_module_name& name = "bench")
      : Bench(assignments), sc_module(name) {}

  std::unique_ptr<Ram> ram = make<Ram>(child("ram"));
  Probe first{"first", ram->add_port()};
  Probe second{"second", ram->add_port()};
};

TEST_CASE("DMA through two ports shares one channel") {
  RamBench bench;
  bench.run_until(64ns);
  std::vector<std::uint8_t> data(512, 7);
  bench.first.access(tlm::TLM_WRITE_COMMAND, 0, data.data(), data.size());
  CHECK(bench.first.delay == 122ns + 320ns);

  CHECK(bench.second.read<std::uint64_t>(504) == 0x0707070707070707);
  CHECK(bench.second.delay == 320ns + 100ns + 5ns);
  CHECK(bench.ram->counter("timing.written_bytes") == 512);
}

TEST_CASE("Nothing reaches past the end of RAM") {
  RamBench bench(Assignments{{"ram.size", "4 KiB"}});
  bench.run_until(64ns);
  for (const std::uint64_t address : {4093ULL, ~0ULL}) {
    bench.first.write(address, 1);
    CHECK(bench.first.status == tlm::TLM_ADDRESS_ERROR_RESPONSE);
    CHECK_THROWS_AS(bench.ram->peek(address, 4), std::out_of_range);
    CHECK_THROWS_AS(bench.ram->load(address, std::vector<std::uint8_t>(4)), std::out_of_range);
  }
}

TEST_CASE("A large RAM reads as zeros until it is loaded") {
  RamBench bench(Assignments{{"ram.size", "64 GiB"}});
  bench.run_until(64ns);
  bench.ram->load(bench.ram->size() - 1, std::vector<std::uint8_t>{9});
  CHECK(bench.first.read(bench.ram->size() - 4) == 0x09000000);
}

TEST_CASE("A write to shared contents changes one RAM alone") {
  struct TwoRams : RamBench {
    explicit TwoRams(const sc_module_name& name) : RamBench({}, name) {}
    std::unique_ptr<Ram> other = make<Ram>(child("other"));
    Probe probe{"probe", other->add_port()};
  } bench("bench");
  const std::vector<std::uint8_t> contents(8192, 1);
  for (Ram* ram : {bench.ram.get(), bench.other.get()}) ram->load_shared(4096, contents);
  bench.run_until(64ns);
  CHECK(bench.first.read(4094) == 0x01010000);

  bench.first.write(8192, 7);
  CHECK(bench.second.read<std::uint64_t>(8188) == 0x0000000701010101);
  CHECK(bench.probe.read(8192) == 0x01010101);
  CHECK(contents[4096] == 1);
}

TEST_CASE("Only a core may write through DMI") {
  RamBench bench;
  bench.run_until(64ns);
  Transaction request;
  tlm::tlm_dmi dmi;
  prepare(request, tlm::TLM_WRITE_COMMAND, 0, nullptr, 0);
  CHECK_FALSE(bench.first.socket->get_direct_mem_ptr(request, dmi));

  request.set_read();
  CHECK(bench.first.socket->get_direct_mem_ptr(request, dmi));
  CHECK_FALSE(dmi.is_write_allowed());

  request.set_extension(new RamGrant);
  CHECK(bench.first.socket->get_direct_mem_ptr(request, dmi));
  CHECK(dmi.is_read_write_allowed());
}

}  // namespace
}  // namespace weir::test
