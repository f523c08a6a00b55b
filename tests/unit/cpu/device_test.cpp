#include <cstring>
#include <numeric>

#include "unit/cpu/board.hpp"

namespace weir::test {
namespace {

// Two adjacent buffers of 512 bytes at the start of the board's device, each with its own grant of DMI.
struct Buffers {
  explicit Buffers(Board& board, bool offers_dmi = true) {
    std::iota(bytes.begin(), bytes.end(), 0);
    board.device = [this, offers_dmi](Transaction& transaction, Access& access) {
      ++transactions;
      if (!mapped) return access.block();
      std::uint8_t* place = &bytes.at(transaction.get_address());
      const std::span<std::uint8_t> data = data_of(transaction);
      transaction.is_write() ? std::memcpy(place, data.data(), data.size())
                             : std::memcpy(data.data(), place, data.size());
      transaction.set_dmi_allowed(offers_dmi);
    };
    board.device_dmi = [this, offers_dmi](Transaction& request, tlm::tlm_dmi& dmi) {
      if (!mapped || !offers_dmi) return false;
      dmi.set_start_address(request.get_address() / 512 * 512);
      dmi.set_end_address(dmi.get_start_address() + 511);
      dmi.set_dmi_ptr(&bytes.at(dmi.get_start_address()));
      dmi.allow_read_write();
      dmi.set_read_latency(to_sc(latency));
      return true;
    };
  }

  std::array<std::uint8_t, 1024> bytes{};
  Picos latency{0};
  bool mapped = true;
  int transactions = 0;
};

ENGINE_CASE("A device sees the exact time, PC and registers, and its delay is charged as it says") {
  Rig rig(engine, untimed_core());
  std::vector<std::array<std::uint64_t, 3>> seen;
  rig.board->device = [&](Transaction& transaction, Access& access) {
    seen.push_back({static_cast<std::uint64_t>(now() / 1ns), rig.cpu().pc() - kRamBase, rig.cpu().reg(a1)});
    transaction.is_write() ? access.take(10ns) : access.stall_until(50ns);
  };
  rig.execute("lui a0, 0x40000; li a1, 7; sw a1, 0(a0); li a1, 8; lw a2, 0(a0); off");

  CHECK(seen == decltype(seen){{2, 8, 7}, {14, 16, 8}});
  CHECK(rig.cpu().counter("busy_cycles") == 6 + 10);
  CHECK(rig.cpu().counter("buffer_stall_cycles") == 50 - 14);
}

ENGINE_CASE("A blocked load sleeps, retries when it is woken, and then goes through DMI") {
  Rig rig(engine, embedded_core(), {{"cpu.icache.model", "ideal"}});
  Buffers buffers(*rig.board);
  buffers.mapped = false;
  rig.board->at(1us, [&] {
    CHECK(rig.cpu().counter("buffer_stall_cycles") == 499);
    buffers.mapped = true;
    rig.cpu().wake();
  });
  rig.execute("lui a0, 0x40000; lbu a1, 5(a0); lbu a2, 6(a0); lbu a3, 511(a0); off");

  CHECK(rig.cpu().reg(a1) + rig.cpu().reg(a2) + rig.cpu().reg(a3) == 5 + 6 + 255);
  CHECK(buffers.transactions == 2);
  CHECK(rig.cpu().counter("instructions") == 5);
  CHECK(rig.cpu().counter("buffer_stall_cycles") == 499);
  CHECK(rig.cpu().counter("dcache.hits") + rig.cpu().counter("dcache.misses") == 0);
}

ENGINE_CASE("An interrupt takes a core away from a blocked load, which has not retired") {
  Rig rig(engine, untimed_core());
  rig.board->device = [](Transaction& /*transaction*/, Access& access) { access.block(); };
  rig.board->at(1us, [&] { rig.cpu().set_interrupt(Cpu::Interrupt::external, true); });
  rig.execute(R"(
      la t0, 1f; csrw mtvec, t0; li t0, -256; csrw mie, t0; csrsi mstatus, 8
      lui a0, 0x40000; lw a0, 0(a0)
   1: csrr a1, mepc; csrr a2, mcause; off)");

  CHECK(rig.cpu().reg(a0) == kDeviceBase);
  CHECK(rig.cpu().reg(a1) == kRamBase + 7 * 4);
  CHECK(rig.cpu().reg(a2) == (1ULL << 63 | 11));
}

ENGINE_CASE("Revoking DMI through the bus's translation stops the fast path, and a deadlock says where") {
  Rig rig(engine, embedded_core());
  Buffers buffers(*rig.board);
  rig.board->at(2us, [&] {
    buffers.mapped = false;
    rig.board->revoke(512, 1023);
  });
  const Outcome& outcome = rig.execute("lui a0, 0x40000; 1: lw a1, 600(a0); j 1b");

  CHECK(outcome.status == Status::deadlock);
  REQUIRE(outcome.findings.size() == 1);
  CHECK(outcome.findings[0].what == "waits for 0x40000258, which is not ready");
  CHECK(outcome.findings[0].pc == kRamBase + 4);
}

ENGINE_CASE("An instruction runs across the boundary between two memories") {
  Rig rig(engine, embedded_core());
  Buffers buffers(*rig.board);
  const std::vector<std::uint8_t> code = assemble("li a1, 1; addi a1, a1, 0x7f0; addi a1, a1, 2; ret", 32, 0);
  std::copy(code.begin(), code.end(), &buffers.bytes[506]);
  rig.execute("lui a0, 0x40000; jalr 506(a0); off");
  CHECK(rig.cpu().reg(a1) == 0x7f3);
}

ENGINE_CASE("Every load through DMI pays the grant's latency") {
  Rig rig(engine, untimed_core());
  Buffers buffers(*rig.board);
  buffers.latency = 5ns;
  rig.execute("lui a0, 0x40000; lw a1, 0(a0); lw a1, 0(a0); sw a1, 0(a0); off");
  CHECK(rig.cpu().counter("cache_stall_cycles") == 2 * 4);
}

void check_odd_buffer_accesses(const std::string& engine, bool offers_dmi) {
  Rig rig(engine, embedded_core());
  Buffers buffers(*rig.board, offers_dmi);
  rig.execute(R"(
      lui a0, 0x40000; lw a1, 509(a0); sw a1, 511(a0)
      li t0, 0x100; amoadd.w a2, t0, (a0)
      lr.w a3, (a0); sc.w a4, t0, (a0); lw a5, 0(a0); off)");

  CHECK(rig.cpu().reg(a1) == 0x00fffefd);
  CHECK(std::vector(&buffers.bytes[510], &buffers.bytes[516]) == std::vector<std::uint8_t>{254, 253, 254, 255, 0, 3});
  CHECK(rig.cpu().reg(a2) == 0x03020100);
  CHECK(rig.cpu().reg(a3) == 0x03020200);
  CHECK(rig.cpu().reg(a4) == 0);
  CHECK(rig.cpu().reg(a5) == 0x100);
}

ENGINE_CASE("Misaligned and atomic accesses work on buffers with DMI") { check_odd_buffer_accesses(engine, true); }
ENGINE_CASE("Misaligned and atomic accesses work on buffers without DMI") { check_odd_buffer_accesses(engine, false); }

ENGINE_CASE("A core polls a device's register until the device wakes it") {
  Rig rig(engine, untimed_core());
  Buffers buffers(*rig.board, false);
  rig.board->at(1us, [&] { rig.cpu().wake(); });
  rig.execute("lui a0, 0x40000; lr.w a1, (a0); wrs.nto; off");
  CHECK(rig.cpu().counter("polling_cycles") == 1000 - 3);
}

ENGINE_CASE("A refused access ends the run with the device's reason") {
  Rig rig(engine, untimed_core());
  rig.board->device = [](Transaction& /*transaction*/, Access& access) { access.refuse("released already"); };
  const Outcome& outcome = rig.execute("lui a0, 0x40000; sw a0, 0(a0); off");

  CHECK(outcome.status == Status::fault);
  CHECK(outcome.findings.at(0).what == "released already");
  CHECK(outcome.findings.at(0).pc == kRamBase + 4);
}

ENGINE_CASE("An unhandled access fault names the core, cause, PC and address") {
  Rig rig(engine, embedded_core());
  const Outcome& outcome = rig.execute("nop; lw a0, 8(zero)");

  CHECK(outcome.status == Status::fault);
  CHECK(outcome.findings.at(0).who == &rig.cpu());
  CHECK(outcome.findings.at(0).what == "unhandled trap: load access fault (cause 5) at PC 0x80000004, tval 0x8");
}

ENGINE_CASE("Hooks see semihosting calls and every watched store") {
  Rig rig(engine, untimed_core());
  int stores = 0;
  rig.cpu().on_semihosting([&] {
    rig.cpu().set_reg(a0, rig.cpu().reg(a0) + 1);
    return true;
  });
  rig.cpu().on_store(kRamBase + 0x1008, 8, [&] { ++stores; });
  const Outcome& outcome = rig.execute(R"(
      auipc a1, 1; sd a1, 0(a1); sd a1, 8(a1); sd a1, 16(a1); sw a1, 12(a1); sd a1, 1(a1)
      li a0, 41; slli zero, zero, 31; ebreak; srai zero, zero, 7
      ebreak)");

  CHECK(stores == 3);
  CHECK(rig.cpu().reg(a0) == 42);
  CHECK(outcome.findings.at(0).pc == kRamBase + 10 * 4);
}

}  // namespace
}  // namespace weir::test
