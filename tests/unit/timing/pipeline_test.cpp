#include "timing/pipeline.hpp"

#include <deque>

#include "support/assemble.hpp"
#include "support/flat_machine.hpp"
#include "support/models.hpp"
#include "timing/branch_predictor.hpp"
#include "timing/hierarchy.hpp"

namespace weir::test {
namespace {

// The cycles that `source` takes with free memory, with a0 pointing at data. Both engines must agree.
Cycles pipeline_cycles(const std::string& source, Assignments assignments = {}, const char* like = "mips") {
  if (like != nullptr) assignments.insert(assignments.begin(), {"pipeline.like", like});
  const std::vector<std::uint8_t> code = assemble(source + "; ebreak", 64, FlatMachine::kBase);
  std::vector<Cycles> cycles;
  for (const iss::EngineKind engine : kBothEngines) {
    Root root(assignments);
    Slot<Pipeline> pipeline(root, "pipeline", "in_order");
    Hierarchy memory(root, Clock(1_GHz), {}, {});
    FlatMachine machine("rv64gc", engine, *pipeline, memory);
    machine.load(code);
    machine.reg(10) = FlatMachine::kBase + 0x1000;
    machine.run_until(100000);
    cycles.push_back(machine.hart.cycles());
  }
  CHECK(cycles.front() == cycles.back());
  return cycles.front();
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
  const auto [parameter, source] = GENERATE(table<std::string, std::string>({
      {"alu_latency", "li a1, 1; mv a2, a1"},
      {"atomic_latency", "amoadd.w a1, a0, (a0); mv a2, a1"},
      {"csr_latency", "csrr a1, mscratch; mv a2, a1"},
  }));
  CHECK(pipeline_cycles(source, {{"pipeline." + parameter, "7"}}) == 7 + 1);
}

// The figures of these three are from the cores' RTL.
TEST_CASE("By default, a pipeline is that of CV32E40P") {
  const auto [source, cycles] = GENERATE(table<std::string, Cycles>({
      {"mul a1, a0, a0; mv a2, a1", 2},
      {"mulhu a1, a0, a0; mv a2, a1", 5 + 1},
      {"li a1, 1; divuw a2, a0, a1", 1 + 34},
      {"li a1, 1000; remw a2, a0, a1", 1 + 25},
      {"li a1, -1; divuw a2, a0, a1", 1 + 3},
      {"li a1, -4; divw a2, a0, a1", 1 + 32},
      {"divw a2, a0, zero", 35},
      {"li a1, 10; 1: addi a1, a1, -1; bnez a1, 1b", 1 + 10 * 2 + 9 * 2},
      {"la a1, 1f; jr a1; 1:", 2 + 1 + 2},
      {".option rvc; c.j 1f; c.nop; c.nop; 1: addi a1, a0, 1000", 2 + 2},
  }));
  CAPTURE(source);
  CHECK(pipeline_cycles(source, {}, nullptr) == cycles);
}

TEST_CASE("Rocket multiplies and divides beside its pipeline, for as long as the operands need") {
  const auto [source, cycles] = GENERATE(table<std::string, Cycles>({
      {"li a1, 100; mul a2, a1, a0; mv a3, a2", 2 + 4},
      {"li a1, -5; mul a2, a1, a0; mv a3, a2", 2 + 10},
      {"li a1, -5; mulw a2, a1, a0; mv a3, a2", 2 + 6},
      {"li a1, 100; mul a2, a1, a0; li a4, 1; li a5, 1; mv a3, a2", 4 + 4},
      {"li a1, -5; mul a2, a1, a0; li a4, 1; li a5, 1; mv a3, a2", 2 + 10},
      {"li a1, 100; mul a2, a1, a0; mul a3, a1, a0", 2 + 4},
      {"li a1, 100; li a2, 7; div a2, a1, a2; mv a3, a2", 3 + 9},
      {"li a1, -100; li a2, 7; div a2, a1, a2; mv a3, a2", 3 + 11},
      {"lb a1, 0(a0); mv a2, a1", 1 + 3},
      {"sw a1, 0(a0); nop; lw a1, 0(a0)", 2 + 6},
      {"sw a1, 0(a0); lw a1, 4(a0)", 2},
  }));
  CAPTURE(source);
  CHECK(pipeline_cycles(source, {}, "rocket") == cycles);
}

TEST_CASE("VexRiscv's stores wait for its bus") {
  CHECK(pipeline_cycles("sw a1, 0(a0); sw a1, 4(a0); sw a1, 8(a0); sw a1, 12(a0)", {}, "vexriscv") == 1 + 1 + 2 + 2);
}

TEST_CASE("A broad parameter that the user sets covers the finer ones") {
  CHECK(pipeline_cycles("li a1, -1; divu a2, a0, a1", {{"pipeline.divide_cycles", "9"}}, nullptr) == 1 + 9);
  CHECK(pipeline_cycles("mulh a1, a0, a0; mv a2, a1", {{"pipeline.multiply_latency", "2"}}, nullptr) == 3);
  CHECK(pipeline_cycles("lb a1, 0(a0); mv a2, a1", {{"pipeline.load_latency", "7"}}, "rocket") == 8);
}

TEST_CASE("A table of targets guesses that an indirect jump goes where it went before") {
  // 2 + 1 + 10 * 4 + 1 instructions, of which the first call and two branches are guessed wrongly.
  const std::string calls = "la a2, 2f; li a1, 10; 1: jalr a2; addi a1, a1, -1; bnez a1, 1b; j 3f; 2: ret; 3:";
  CHECK(pipeline_cycles(calls, {{"pipeline.predictor.model", "dynamic"}, {"pipeline.predictor.targets", "16"}}) ==
        44 + 2 * 3);
  CHECK(pipeline_cycles(calls, {{"pipeline.predictor.model", "dynamic"}}) == 44 + 2 * (20 + 2));
}

TEST_CASE("A wide core is held back by its width, its ports, or a chain that comes round") {
  const auto [body, cycles] = GENERATE(table<std::string, Cycles>({
      {"nop; nop; nop; nop", 1},
      {"nop; nop; nop; nop; nop", 2},
      {"ld a2, 0(a0); ld a3, 0(a0); ld a4, 0(a0); ld a5, 0(a0)", 2},
      {"mul a2, a0, a0; mul a3, a2, a2", 1},
      {"mul a2, a3, a3; mul a3, a2, a2", 6},
  }));
  CAPTURE(body);
  const auto loop = [&, source = body](int passes) {
    return pipeline_cycles("li a1, " + std::to_string(passes) + "; 1: " + source + "; addi a1, a1, -1; bnez a1, 1b",
                           {{"pipeline.model", "out_of_order"}}, nullptr);
  };
  CHECK(loop(200) - loop(100) == 100 * cycles);
}

TEST_CASE("A wide core overlaps the misses in its window, unless one leads to the next") {
  const auto [step, window, misses_paid] = GENERATE(table<std::string, std::string, Cycles>({
      {"ld a2, 0(a0); addi a0, a0, 64", "320", 1},
      {"ld a2, 0(a0); addi a0, a0, 64", "8", 3},
      {"ld a2, 0(a0); addi a0, a0, 64", "0", 12},
      {"ld a2, 0(a0); add a0, a0, a2; addi a0, a0, 64", "320", 12},
  }));
  CAPTURE(step, window);
  const std::vector<std::uint8_t> code = assemble(".rept 12; " + step + "; .endr; ebreak", 64, FlatMachine::kBase);
  for (const iss::EngineKind engine : kBothEngines) {
    Root root({{"pipeline.window", window}, {"dcache.model", "set_associative"}, {"dcache.outstanding", "16"}});
    Slot<Pipeline> pipeline(root, "pipeline", "out_of_order");
    Slot<MemoryModel> ram(root, "ram", "fixed");
    Hierarchy memory(root, Clock(1_GHz), {}, {});
    memory.map(iss::AddressRange::of(FlatMachine::kBase, FlatMachine::kBytes), 0, *ram);
    FlatMachine machine("rv64gc", engine, *pipeline, memory);
    machine.load(code);
    machine.reg(10) = FlatMachine::kBase + 0x1000;
    machine.run_until(100000);
    CHECK(machine.hart.costs()[static_cast<std::size_t>(iss::Activity::cache_stall)] == 100 * misses_paid);
  }
}

TEST_CASE("One instruction a cycle knows no hazards") {
  CHECK(pipeline_cycles("ld a1, 0(a0); div a2, a1, a1; bnez a0, 1f; nop; 1:", {{"pipeline.model", "one_per_cycle"}},
                        nullptr) == 3);
}

TEST_CASE("Two instructions issue together if they need neither each other nor one unit") {
  const auto [source, cycles] = GENERATE(table<std::string, Cycles>({
      {"li a1, 1; li a2, 2; li a3, 3; li a4, 4; li a5, 5", 3},
      {"li a1, 1; mv a2, a1; li a3, 3", 2},
      {"li a1, 1; li a1, 2", 2},
      {"ld a1, 0(a0); sd a0, 8(a0)", 2},
      {"ld a1, 0(a0); mul a2, a0, a0; mv a3, a1; mv a4, a2", 4},
      {"li a1, 1; div a2, a0, a0; li a3, 1", 1 + 20 + 1},
      {"beqz a0, 1f; li a1, 1; 1:", 2},
      {"li a1, 1; bnez a0, 1f; nop; 1:", 1 + 2},
      {"li a1, 10; j 1f; 1: addi a1, a1, -1; li a2, 0; li a3, 0; bnez a1, 1b", 1 + 10 * 2 + 2},
  }));
  CAPTURE(source);
  CHECK(pipeline_cycles(source, {{"pipeline.model", "dual_issue"}}) == cycles);
}

TEST_CASE("A predictor pays for each wrong guess") {
  // 61 instructions. The forward branch is always taken, and the backward one 19 times in 20.
  const std::string steady = "li a1, 20; 1: addi a1, a1, -1; bnez a0, 2f; nop; 2: bnez a1, 1b";
  const auto [key, value, wrong] = GENERATE(table<std::string, std::string, Cycles>({
      {"taken", "backward", 20 + 1},
      {"taken", "none", 20 + 19},
      {"taken", "all", 1},
      {"model", "dynamic", 1 + 2},  // The first time of each, and the loop's end.
  }));
  CHECK(pipeline_cycles(steady, {{"pipeline.predictor." + key, value}}) == 61 + 2 * wrong);
}

TEST_CASE("History lets a dynamic predictor learn a branch that alternates") {
  Root root(Assignments{{"gshare.history", "1"}});
  const auto wrong_guesses = [&](const char* name) {
    const Slot<BranchPredictor> predictor(root, name, "dynamic");
    int wrong = 0;
    for (int i = 0; i < 100; ++i) {
      wrong += predictor->predict(0x100, 8) != (i % 2 == 0) ? 1 : 0;
      predictor->learn(0x100, i % 2 == 0);
    }
    return wrong;
  };
  CHECK(wrong_guesses("bimodal") == 100);
  CHECK(wrong_guesses("gshare") == 1);
}

TEST_CASE("Cores that share translations keep their own predictors and penalties") {
  Root root({{"?.like", "mips"},
             {"a.predictor.model", "dynamic"},
             {"b.predictor.model", "dynamic"},
             {"c.predictor.taken", "none"}});
  Hierarchy memory(root, Clock(1_GHz), {}, {});
  const std::vector<std::uint8_t> code =
      assemble("li a1, 10; 1: addi a1, a1, -1; bnez a1, 1b; ebreak", 64, FlatMachine::kBase);
  const iss::EngineKind engine = GENERATE(from_range(kBothEngines));
  std::deque<Slot<Pipeline>> pipelines;
  std::deque<FlatMachine> machines;
  for (const auto& [name, wrong] : std::map<std::string, Cycles>{{"a", 2}, {"b", 2}, {"c", 9}, {"d", 1}}) {
    FlatMachine& machine =
        machines.emplace_back("rv64gc", engine, *pipelines.emplace_back(root, name, "in_order"), memory);
    machine.load(code);
    machine.run_until(100000);
    CHECK(machine.hart.cycles() == 21 + 2 * wrong);
  }
  CHECK(root.counter("b.predictor.branches") == 10);
  CHECK(root.counter("b.predictor.mispredictions") == 2);
}

}  // namespace
}  // namespace weir::test
