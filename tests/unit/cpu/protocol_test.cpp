#include "memory/dma.hpp"
#include "support/protocol_checker.hpp"
#include "unit/cpu/board.hpp"

namespace weir::test {
namespace {

// A checker on each side of a core's bus, and behind a DMA engine.
struct CheckedBoard : Device {
  std::unique_ptr<Ram> ram = make<Ram>(child("ram"));
  std::unique_ptr<Clint> clint = make<Clint>(child("clint"));
  std::unique_ptr<Cpu> cpu = make<Cpu>(child("cpu").with(embedded_core()));
  Bus bus{"bus"};
  Dma dma{*this, "dma", 0, ram->size()};
  ProtocolChecker after_cpu{"after_cpu"}, before_ram{"before_ram"}, before_clint{"before_clint"},
      after_dma{"after_dma"};

  CheckedBoard(const sc_module_name& name, const Config& config) : Device(name, config) {
    cpu->socket.bind(after_cpu.in);
    after_cpu.out.bind(bus.in);
    bus.map(kRamBase, ram->size(), before_ram.in);
    before_ram.out.bind(ram->add_port());
    bus.map(kClintBase, Clint::kSize, before_clint.in);
    before_clint.out.bind(clint->attach(*cpu));
    dma.socket.bind(after_dma.in);
    after_dma.out.bind(ram->add_port());
  }
};

}  // namespace

TEST_CASE("A core, its bus, RAM, a CLINT and DMA keep to the base protocol") {
  Bench bench;
  const auto board = make<CheckedBoard>(bench.child("board"));
  board->ram->load(0, assemble("lui a0, 0x2004; lw a1, 0(a0); sw a1, 0(a0); lui a0, 0x80001; sw a1, 0(a0);"
                               "amoadd.w a1, a1, (a0); lw a1, 0x100(zero)",
                               32, kRamBase));
  board->cpu->start(kRamBase);
  std::array<std::uint8_t, 64> bytes{};
  Timer copy(*board, [&] {
    board->dma.read(0, bytes.data(), bytes.size(), now());
    board->dma.write(0x2000, bytes.data(), bytes.size(), now());
  });
  copy.at(10ns);

  CHECK(bench.run().status == Status::fault);  // the last load reaches nothing
  CHECK(board->cpu->read_memory(kRamBase, bytes));
  CHECK_FALSE(board->cpu->read_memory(kRamBase + board->ram->size() - 1, bytes));

  for (const ProtocolChecker* checker :
       {&board->after_cpu, &board->before_ram, &board->before_clint, &board->after_dma})
    CHECK_THAT(checker->breaches, Catch::Matchers::Equals(std::vector<std::string>{}));
  CHECK(board->after_cpu.calls["b_transport"] == 3);
  CHECK(board->before_clint.calls["b_transport"] == 2);
  CHECK(board->before_ram.calls["get_direct_mem_ptr"] > 0);
  CHECK(board->before_ram.calls["transport_dbg"] == 2);
  CHECK(board->after_dma.calls["nb_transport_fw"] == 2);
}

}  // namespace weir::test
