#include "timing/pipeline.hpp"

#include "support/assemble.hpp"
#include "support/flat_machine.hpp"
#include "support/models.hpp"
#include "timing/hierarchy.hpp"

namespace weir::test {
namespace {

// The cycles that `source` takes on the in-order pipeline with free memory, with a0 pointing at data.
Cycles pipeline_cycles(const std::string& source, const Assignments& assignments = {}) {
  Root root(assignments);
  Slot<Pipeline> pipeline(root, "pipeline", "in_order");
  Hierarchy memory(root, Clock(1_GHz), {}, {});
  FlatMachine machine("rv64gc", GENERATE(from_range(kBothEngines)), *pipeline, memory);
  machine.load(assemble(source + "; ebreak", 64, FlatMachine::kBase));
  machine.reg(10) = FlatMachine::kBase + 0x1000;
  machine.hart.run(100000);
  return machine.hart.cycles();
}

TEST_CASE("A result delays only the instruction that needs it too soon") {
  const auto [source, cycles] = GENERATE(table<std::string, Cycles>({
      {"ld a1, 0(a0); add a2, a1, a1", 2 + 1},
      {"ld a1, 0(a0); nop; add a2, a1, a1", 3},
      {"ld zero, 0(a0); add a2, zero, zero", 2},
      {"mul a1, a0, a0; sd a1, 0(a0)", 2 + 2},
      {"div a1, a0, a0; nop", 20 + 1},
  }));
  CAPTURE(source);
  CHECK(pipeline_cycles(source) == cycles);
}

TEST_CASE("A branch costs more when it goes against its direction") {
  const auto [source, cycles] = GENERATE(table<std::string, Cycles>({
      {"beqz a0, 1f; nop; 1:", 2},
      {"bnez a0, 1f; nop; 1:", 1 + 2},
      {"li a1, 10; 1: addi a1, a1, -1; bnez a1, 1b", 1 + 10 * 2 + 2},
      {"jal 1f; j 2f; 1: ret; 2:", 3 + 2},
  }));
  CAPTURE(source);
  CHECK(pipeline_cycles(source) == cycles);
}

TEST_CASE("Pipeline latencies are parameters") {
  CHECK(pipeline_cycles("ld a1, 0(a0); j 1f; 1: nop", {{"pipeline.jump_penalty", "5"}}) == 3 + 5);
}

}  // namespace
}  // namespace weir::test
