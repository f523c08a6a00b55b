#include <fmt/ranges.h>

#include "unit/cpu/board.hpp"

namespace weir::test {
namespace {

// Writes down each event, with offsets into RAM for addresses, and sums the costs.
struct EventLog final : iss::Observer {
  void retired(Place place, const iss::Instruction& instruction, Place next, const iss::Costs& costs) override {
    const std::string text = iss::disassemble(instruction, 0);
    add(place, text.substr(0, text.find(' ')) + (next.privilege != place.privilege ? " to user" : ""), costs);
    ++instructions;
  }
  void trapped(Place place, const iss::Trap& trap, Place next, const iss::Costs& costs) override {
    add(place, fmt::format("trap {} to {}", trap.code, next.pc - kRamBase), costs);
  }
  void waited(Place place, const iss::Costs& costs) override { add(place, "waited", costs); }

  void add(Place place, const std::string& what, const iss::Costs& costs) {
    events.push_back(fmt::format("{} {} {}", place.pc - kRamBase, what, fmt::join(costs, ",")));
    for (std::size_t kind = 0; kind < costs.size(); ++kind) totals.at(kind) += costs.at(kind);
  }

  std::vector<std::string> events;
  iss::Costs totals{};
  std::uint64_t instructions = 0;
};

iss::Costs counted_cycles(const Cpu& cpu) {
  return {cpu.counter("busy_cycles"), cpu.counter("cache_stall_cycles"), cpu.counter("buffer_stall_cycles"),
          cpu.counter("polling_cycles"), cpu.counter("idle_cycles")};
}

ENGINE_CASE("Observers hear of each instruction, trap and wait, with its own cycles") {
  Rig rig(engine, untimed_core());
  EventLog first;
  EventLog second;
  rig.cpu().observe(first);
  rig.cpu().observe(second);
  rig.board->device = [](Transaction& /*transaction*/, Access& access) {
    if (now() < 100ns) access.block();
  };
  rig.board->at(100ns, [&] { rig.cpu().wake(); });
  rig.board->at(300ns, [] {});
  rig.execute("la t0, 2f; csrw mtvec, t0; j 1f; nop; 1: lui a0, 0x40000; lw a1, 0(a0); ecall; 2: wfi");
  rig.cpu().update_observers();

  CHECK(first.events == std::vector<std::string>{"0 auipc 1,0,0,0,0", "4 addi 1,0,0,0,0", "8 csrrw 1,0,0,0,0",
                                                 "12 jal 1,0,0,0,0", "20 lui 1,0,0,0,0", "24 waited 0,0,95,0,0",
                                                 "24 lw 1,0,0,0,0", "28 trap 11 to 32 1,0,0,0,0", "32 wfi 1,0,0,0,0",
                                                 "32 waited 0,0,0,0,197"});
  CHECK(second.events == first.events);
}

ENGINE_CASE("An observed core takes the time that its twin does, and the reported costs equal its counters") {
  Rig rig(engine, embedded_core(), {}, 2);
  EventLog log;
  rig.cpu(1).observe(log);
  rig.execute(R"(
      csrr a0, mhartid; addi a0, a0, 1; slli a0, a0, 20; auipc a1, 0; add a0, a0, a1; li a2, 500
   1: lw a3, 0(a0); mul a3, a3, a2; sw a3, 4(a0); addi a0, a0, 40; andi a4, a2, 3; beqz a4, 2f; div a3, a3, a2
   2: addi a2, a2, -1; bnez a2, 1b; off)");
  rig.cpu(1).update_observers();

  CHECK(log.totals == counted_cycles(rig.cpu(1)));
  CHECK(log.totals[1] > 0);
  CHECK(log.instructions == 6 + 500 * 8 + 375 + 1);
  CHECK(rig.cpu(0).counter("busy_cycles") == rig.cpu(1).counter("busy_cycles"));
  CHECK(rig.cpu(0).counter("dcache.misses") == rig.cpu(1).counter("dcache.misses"));
}

// Notes a2 whenever one instruction starts.
struct OnePlaceLog final : iss::Observer {
  OnePlaceLog(const Cpu& cpu, std::uint64_t offset) : cpu(cpu), pc(kRamBase + offset) {}

  bool needs_all() const override { return false; }
  bool needs(iss::AddressRange code) const override { return code.contains(pc); }
  void starting(Place place, const iss::Instruction& /*instruction*/) override {
    ++heard;
    if (place.pc == pc) values.push_back(cpu.reg(a2));
  }

  const Cpu& cpu;
  std::uint64_t pc;
  std::vector<std::uint64_t> values;
  std::uint64_t heard = 0;
};

ENGINE_CASE("An observer that needs one instruction hears of each run of it, and of few others") {
  Rig rig(engine, embedded_core(), {}, 2);
  OnePlaceLog log(rig.cpu(1), 8);
  rig.cpu(1).observe(log);
  rig.execute(R"(
      li a2, 3
   1: li a3, 1000
      addi a2, a2, -1
   2: addi a3, a3, -1; mul a4, a3, a3; bnez a3, 2b
      bnez a2, 1b; off)");

  CHECK(log.values == std::vector<std::uint64_t>{3, 2, 1});
  CHECK(log.heard < 30);
  CHECK(rig.cpu(0).counter("busy_cycles") == rig.cpu(1).counter("busy_cycles"));
}

}  // namespace
}  // namespace weir::test
