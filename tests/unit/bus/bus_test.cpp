#include "bus/bus.hpp"

#include "bus/registers.hpp"
#include "support/bench.hpp"

namespace weir::test {
namespace {

struct Board : sc_core::sc_module {
  Registers registers{"registers"};
  Bus bus{"bus"};
  std::uint32_t held = 0;

  explicit Board(const sc_module_name& name) : sc_module(name) {
    registers.hold(4, held);
    registers.on_read(8, [](Access& access) {
      access.stall_until(30ns);
      return 5U;
    });
    bus.map(0x1000, 0x100, registers.socket);
  }
};

}  // namespace

TEST_CASE("The bus translates addresses down and invalidations up") {
  Bench bench;
  Board board("board");
  Probe core("core", board.bus.in);
  bench.run_until(10ns);

  core.write(0x1004, 77);
  CHECK(board.held == 77);
  CHECK(core.read(0x1008) == 5);
  CHECK(core.delay == 20ns);
  CHECK(core.core.buffer_stall);

  board.registers.socket->invalidate_direct_mem_ptr(0x20, UINT64_MAX);
  CHECK(core.invalidated == decltype(core.invalidated){{0x1020, 0x10ff}});
}

TEST_CASE("A stray access gets an error response") {
  Bench bench;
  Board board("board");
  Probe core("core", board.bus.in);
  bench.run_until(0ns);

  core.read(0x2000);
  CHECK(core.status == tlm::TLM_ADDRESS_ERROR_RESPONSE);
  core.read<std::uint8_t>(0x1004);
  CHECK(core.status == tlm::TLM_BURST_ERROR_RESPONSE);
  core.write(0x1008, 1);
  CHECK(core.status == tlm::TLM_COMMAND_ERROR_RESPONSE);
}

}  // namespace weir::test
