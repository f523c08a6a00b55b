#include <tuple>

#include "support/assemble.hpp"
#include "support/flat_machine.hpp"

namespace weir::test {
namespace {

using iss::AccessKind;
using iss::Exception;
constexpr iss::Address kBase = FlatMachine::kBase;

// One cycle an instruction, and memory that must see every access and charges 10 cycles for a load.
struct RecordingTiming : iss::PipelineTiming, iss::MemoryTiming {
  using Seen = std::tuple<AccessKind, iss::Address, Cycles>;

  std::vector<iss::InstructionCost> schedule(std::span<const iss::Instruction> block) const override {
    return std::vector<iss::InstructionCost>(block.size());
  }
  std::string signature() const override { return "test"; }
  Cycles trap_cycles() const override { return 1; }

  iss::SkipRule fetch_rule() const override { return rule; }
  iss::SkipRule data_rule() const override { return rule; }
  iss::Charge access(AccessKind access, iss::Address address, unsigned /*bytes*/, Cycles now,
                     iss::FastTables& /*tables*/) override {
    if (fails && access == AccessKind::load) throw std::runtime_error("the model gave up");
    seen.emplace_back(access, address - kBase, now);
    return {access == AccessKind::load ? 10U : 0U};
  }
  void touch(AccessKind /*access*/, iss::Address /*line*/) override {}
  Cycles misaligned_cycles() const override { return 0; }
  void invalidate(iss::AddressRange /*range*/) override {}
  void invalidate_code() override {}

  iss::SkipRule rule;
  bool fails = false;
  std::vector<Seen> seen;
};

// Runs a program on each engine in turn. With no trap vector, a program ends at its first trap.
struct Program {
  explicit Program(const std::string& source, const char* isa = "rv64gc",
                   iss::SkipRule rule = {.sets = 16, .is_free = true})
      : timing([&] {
          RecordingTiming made;
          made.rule = rule;
          return made;
        }()),
        machine(isa, GENERATE(from_range(kBothEngines)), timing, timing) {
    machine.load(assemble(source, machine.hart.isa().xlen(), kBase));
  }

  iss::Stop run() { return machine.run_until(100000); }
  std::uint64_t a(unsigned index) { return machine.reg(10 + index); }

  void check_trap(Exception exception, iss::Address pc, std::uint64_t value) {
    REQUIRE(run() == iss::Stop::unhandled_trap);
    const iss::Trap& trap = machine.hart.last_trap();
    CHECK(trap.code == static_cast<unsigned>(exception));
    CHECK(trap.pc == pc);
    CHECK(trap.value == value);
  }

  RecordingTiming timing;
  FlatMachine machine;
};

// Lets user mode do anything below `limit`, and goes on at offset 0x100 in user mode.
std::string in_user_mode(unsigned limit) {
  return fmt::format(
      "li t0, {}; csrw pmpaddr0, t0; li t0, 0x0f; csrw pmpcfg0, t0; la t0, 9f; csrw mepc, t0; mret; .org 0x100; 9:\n",
      (kBase + limit) >> 2);
}

TEST_CASE("A model that skips no hits sees every access at its own cycle") {
  Program program("auipc a0, 1; 1: lw a1, 0(a0); sw a1, 0(a0); j 1b", "rv64gc", {.sets = 0});
  program.machine.run_until(27);

  using enum AccessKind;
  const std::vector<RecordingTiming::Seen> expected{
      {fetch, 0, 0},  {fetch, 4, 1},      {load, 0x1000, 1}, {fetch, 8, 12},      {store, 0x1000, 12}, {fetch, 12, 13},
      {fetch, 4, 14}, {load, 0x1000, 14}, {fetch, 8, 25},    {store, 0x1000, 25}, {fetch, 12, 26}};
  CHECK(program.timing.seen == expected);
  CHECK(program.machine.hart.cycles() == 27);
}

TEST_CASE("A model that skips hits sees one load and one store of a line") {
  Program program("auipc a0, 1; 1: lw a1, 0(a0); sw a1, 0(a0); j 1b", "rv64gc", {.line_shift = 6, .sets = 4});
  program.machine.run_until(1000);
  CHECK(program.timing.seen.size() == 3);  // With the one fetch.
}

TEST_CASE("The last address matches no closed entry, even if an access fills a line") {
  Program program("li a0, -1; ld a1, 0(a0)", "rv64gc", {.line_shift = 3, .sets = 4});
  program.check_trap(Exception::load_fault, kBase + 4, ~0ULL);
}

TEST_CASE("An exception from a model passes through either engine") {
  Program program("auipc a0, 1; lw a1, 0(a0)", "rv64gc", {.sets = 0});
  program.timing.fails = true;
  CHECK_THROWS_WITH(program.run(), "the model gave up");
}

TEST_CASE("A written counter reads back, and an inhibited one stands still") {
  Program program(R"(
      li t0, 1000; csrw minstret, t0; csrr a0, minstret; csrr a1, minstret
      csrwi mcountinhibit, 5; csrr a2, minstret; csrr a3, mcycle; nop; csrr a4, minstret; csrr a5, mcycle
      csrwi mcountinhibit, 0; csrr a6, minstret; ebreak)");
  program.run();
  CHECK(program.a(0) == 1000);
  CHECK(program.a(1) == 1001);
  CHECK(program.a(2) == 1003);
  CHECK(program.a(4) == 1003);
  CHECK(program.a(3) == 5);
  CHECK(program.a(5) == 5);
  CHECK(program.a(6) == 1003);
}

TEST_CASE("On RV32 a counter carries into its upper half") {
  Program program("li t0, -1; csrwi minstreth, 7; csrw minstret, t0; nop; csrr a0, minstreth; ebreak", "rv32imac");
  program.run();
  CHECK(program.a(0) == 8);
}

TEST_CASE("An interrupt that mie does not enable neither traps nor ends wfi") {
  Program program("csrsi mstatus, 8; li t0, 0x80; csrw mie, t0; wfi");
  program.machine.hart.set_interrupt(iss::Interrupt::software, true);
  CHECK(program.run() == iss::Stop::wait_for_interrupt);
  CHECK_FALSE(program.machine.hart.can_resume(iss::Stop::wait_for_interrupt));
  program.machine.hart.set_interrupt(iss::Interrupt::timer, true);
  CHECK(program.machine.hart.can_resume(iss::Stop::wait_for_interrupt));
}

TEST_CASE("A compressed instruction runs in the last two bytes of memory") {
  Program program("j 1f; .org 0xfffe; .option rvc; 1: c.li a0, 5");
  program.check_trap(Exception::fetch_fault, kBase + 0x10000, kBase + 0x10000);
  CHECK(program.a(0) == 5);
}

TEST_CASE("A full-size instruction across the end of memory faults at its second half") {
  Program("j 1f; .org 0xfffa; 1: li a0, 5; .half 0x0513")
      .check_trap(Exception::fetch_fault, kBase + 0xfffe, kBase + 0x10000);
}

TEST_CASE("User code runs right up to the end of its PMP region, in the middle of a block") {
  Program program(in_user_mode(0x108) + "li a0, 1; li a0, 2; li a0, 3; ebreak");
  program.check_trap(Exception::fetch_fault, kBase + 0x108, kBase + 0x108);
  CHECK(program.a(0) == 2);
}

TEST_CASE("A user store past its PMP region faults, though machine mode has just used the line") {
  Program program("auipc a0, 1; sd a0, 8(a0)\n" + in_user_mode(0x1008) + "sd a0, 0(a0); sd a0, 8(a0)");
  program.check_trap(Exception::store_fault, kBase + 0x104, kBase + 0x1008);
}

TEST_CASE("With MPRV, machine mode's loads have the user's rights") {
  Program("auipc a0, 1; ld a1, 0(a0); lui t0, 0x20; csrs mstatus, t0; ld a1, 0(a0)")
      .check_trap(Exception::load_fault, kBase + 16, kBase + 0x1000);
}

TEST_CASE("Code that a store has changed runs after fence.i") {
  Program program(R"(
      call 1f; la t0, 1f; lw t1, 2f; sw t1, 0(t0); fence.i; call 1f; ebreak
   1: addi a0, a0, 1; ret
   2: addi a0, a0, 100)");
  program.run();
  CHECK(program.a(0) == 101);
}

TEST_CASE("Harts with different code at one address do not share it") {
  RecordingTiming timing;
  const iss::EngineKind engine = GENERATE(from_range(kBothEngines));
  FlatMachine first("rv64gc", engine, timing, timing);
  FlatMachine second("rv64gc", engine, timing, timing);
  first.load(assemble("j 1f; 1: li a0, 1; ebreak", 64, kBase));
  second.load(assemble("j 1f; 1: li a0, 2; ebreak", 64, kBase));
  first.run_until(100);
  second.run_until(100);
  CHECK(first.reg(10) == 1);
  CHECK(second.reg(10) == 2);
}

TEST_CASE("A guest can generate more code than a store of blocks holds") {
  // Each pass writes a new lui at the head of a block of 64 steps or more.
  Program program(R"(
      la t0, 2f; li t1, 0x5b7; lui t2, 1; li a2, 9000
   1: add t1, t1, t2; sw t1, 0(t0); fence.i
   2: lui a1, 0; add a0, a0, a1; .rept 59; nop; .endr; addi a2, a2, -1; bnez a2, 1b
      ebreak)");
  static_assert(9000 * 64 > 2 * FlatMachine::kCapacity);
  CHECK(program.machine.run_until(1000000) == iss::Stop::unhandled_trap);
  CHECK(program.a(0) == 4096ULL * 9000 * 9001 / 2);
}

TEST_CASE("Calls to two functions that share a hint each reach their own") {
  constexpr std::size_t kFar = std::size_t{2} * iss::BlockNumbers::kHints;
  static_assert(iss::BlockNumbers::place_of(kBase) == iss::BlockNumbers::place_of(kBase + kFar));
  Program program(fmt::format(R"(
      la t0, 2f; li t1, {}; add t1, t1, t0; li a2, 10
   1: jalr t0; jalr t1; addi a2, a2, -1; bnez a2, 1b
      ebreak
      .org 0x100
   2: addi a0, a0, 1; ret)",
                              kFar));
  program.machine.memory.resize(2 * kFar);
  program.machine.load(assemble("addi a1, a1, 2; ret", 64, kBase), kFar + 0x100);
  program.run();
  CHECK(program.a(0) == 10);
  CHECK(program.a(1) == 20);
}

TEST_CASE("A hart that meets a second RAM reaches both, and soon without its model") {
  Program program(R"(
      auipc t0, 1; li t1, 0x40000040; li a2, 5000
   1: lw a0, 0(t0); addi a0, a0, 1; sw a0, 0(t0); lw a1, 0(t1); addi a1, a1, 2; sw a1, 0(t1)
      addi a2, a2, -1; bnez a2, 1b
      ebreak)",
                  "rv64gc", {.line_shift = 6, .sets = 4});
  program.machine.other_memory.resize(4096);
  REQUIRE(program.run() == iss::Stop::unhandled_trap);
  CHECK(program.a(0) == 5000);
  CHECK(program.a(1) == 10'000);
  CHECK(program.machine.other_memory[0x40] == 10'000 % 256);
  CHECK(program.timing.seen.size() < 2000);  // Of 10,000 accesses to the second.
}

TEST_CASE("A handler that cannot start is reported as the trap that led to it") {
  const std::string vector = GENERATE("lui t0, 0x1234", "auipc t0, 1");  // No memory, and zeros.
  Program(vector + "; csrw mtvec, t0; lw a0, 4(zero)").check_trap(Exception::load_fault, kBase + 8, 4);
}

}  // namespace
}  // namespace weir::test
