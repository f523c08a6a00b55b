#include <map>
#include <random>

#include "support/flat_machine.hpp"
#include "support/models.hpp"
#include "support/random_code.hpp"
#include "timing/hierarchy.hpp"
#include "timing/pipeline.hpp"

namespace weir::test {
namespace {

Assignments tiny_caches(const char* replacement, const char* ways, Assignments more) {
  more.insert(more.end(), {{"?cache.model", "set_associative"},
                           {"?cache.size", "256 B"},
                           {"?cache.line", "16 B"},
                           {"?cache.ways", ways},
                           {"?cache.replacement.model", replacement}});
  return more;
}

// Caches and TLBs so small that every way of losing an entry happens all the time.
const std::map<std::string, Assignments> kTimings{
    {"untimed", {{"pipeline.model", "one_per_cycle"}}},
    {"cached", {{"?cache.model", "set_associative"}, {"?cache.size", "512 B"}, {"dcache.line", "32 B"}}},
    {"two levels",
     {{"?cache.model", "set_associative"},
      {"?cache.size", "16 KiB"},
      {"dcache.line", "128 B"},
      {"l2.model", "set_associative"},
      {"l2.hit_cycles", "7"},
      {"tlb.model", "fifo"},
      {"tlb.entries", "3"}}},
    {"four ways",
     {{"?cache.model", "set_associative"}, {"?cache.size", "256 B"}, {"?cache.line", "16 B"}, {"?cache.ways", "4"}}},
    {"direct-mapped", {{"?cache.model", "set_associative"}, {"?cache.size", "32 KiB"}, {"?cache.ways", "1"}}},
    {"only TLBs", {{"tlb.model", "fifo"}, {"tlb.entries", "2"}}},
    {"uncached", {{"?cache.model", "none"}}},
    {"FIFO, dual issue", tiny_caches("fifo", "2", {{"pipeline.model", "dual_issue"}})},
    {"random, dynamic prediction", tiny_caches("random", "2", {{"pipeline.predictor.model", "dynamic"}})},
    {"Rocket", tiny_caches("random", "4", {{"pipeline.like", "rocket"}, {"dcache.blocking", "true"}})},
    {"VexRiscv", tiny_caches("lru", "1", {{"pipeline.like", "vexriscv"}, {"dcache.writes", "through"}})},
    {"written through", tiny_caches("lru", "2", {{"dcache.writes", "through"}})},
    {"out of order", tiny_caches("lru", "4",
                                 {{"pipeline.model", "out_of_order"},
                                  {"l2.model", "set_associative"},
                                  {"l2.size", "1 KiB"},
                                  {"l2.prefetch_depth", "4"}})},
    {"eight ways", tiny_caches("lru", "8",
                               {{"clock", "3 GHz"},  // Its period is no whole number of picoseconds.
                                {"pipeline.model", "out_of_order"},
                                {"l2.model", "set_associative"},
                                {"l2.size", "2 KiB"},
                                {"l2.ways", "8"},
                                {"l2.prefetch_depth", "4"}})},
    {"prefetching", tiny_caches("lru", "2", {{"?cache.prefetch_depth", "2"}})},
    {"pseudo-LRU, SRAM", tiny_caches("pseudo_lru", "4", {{"dram.model", "sram"}})},
};

// Hides a hierarchy's permission to skip hits, so that it sees every access.
class SeesEverything : public iss::MemoryTiming {
 public:
  explicit SeesEverything(iss::MemoryTiming& inner) : inner_(inner) {}

  iss::SkipRule fetch_rule() const override { return inner_.fetch_rule(); }
  iss::SkipRule data_rule() const override { return {.line_shift = inner_.data_rule().line_shift}; }
  iss::Charge access(iss::AccessKind access, iss::Address address, unsigned bytes, Cycles now,
                     iss::FastTables& tables) override {
    const iss::Charge charge = inner_.access(access, address, bytes, now, tables);
    tables.code.drop(iss::AddressRange::everything());
    return charge;
  }
  void touch(iss::AccessKind access, iss::Address line) override { inner_.touch(access, line); }
  Cycles misaligned_cycles() const override { return inner_.misaligned_cycles(); }
  void invalidate(iss::AddressRange range) override { inner_.invalidate(range); }
  void invalidate_code() override { inner_.invalidate_code(); }

 private:
  iss::MemoryTiming& inner_;
};

struct TimedMachine : Root {
  TimedMachine(const char* isa, iss::EngineKind engine, const Assignments& timing, bool skips_hits,
               iss::WarmUp warm_up = {0, 0})
      : Root(timing),
        flat(isa, engine, *pipeline, skips_hits ? static_cast<iss::MemoryTiming&>(hierarchy) : observer, warm_up) {
    hierarchy.map(iss::AddressRange::of(FlatMachine::kBase, FlatMachine::kBytes), 0, *dram);
  }

  std::map<std::string, std::uint64_t> figures() const {
    const iss::State& state = flat.hart.state;
    std::map<std::string, std::uint64_t> all{{"pc", state.pc},
                                             {"cycles", flat.hart.cycles()},
                                             {"instructions", flat.hart.instructions()},
                                             {"fflags", state.float_flags}};
    for_each([&](const Component& block) {
      for (const Counter* counter : block.counters()) all[block.path() + "." + counter->name()] = counter->value();
    });
    return all;
  }

  Slot<Pipeline> pipeline{*this, "pipeline", "in_order"};
  Slot<MemoryModel> dram{*this, "dram", "rdram"};
  Param<Frequency> clock{*this, "clock", 1_GHz, "Clock rate"};
  Hierarchy hierarchy{*this, Clock(*clock), [this] { return flat.hart.instructions(); },
                      [this] { return flat.hart.memory().cached_accesses(); }};
  SeesEverything observer{hierarchy};
  FlatMachine flat;
};

std::uint64_t random_operand(std::mt19937_64& random, bool is_float) {
  constexpr auto kEdges =
      std::to_array<std::uint64_t>({0, 1, ~0ULL, 1ULL << 63, 0x7fffffff, ~0ULL << 31, ~0ULL << 32, 0xffffffff01234567,
                                    1ULL << 52, 0x1ffULL << 52 | 1, 0x7feULL << 52, 0x7ffULL << 52});
  const double number = static_cast<int>(random() % 4096) / 7.0 - 200;
  switch (random() % 6) {
    case 0:
      return kEdges[random() % kEdges.size()];
    case 1:
      return random() | (is_float && random() % 2 != 0 ? ~0ULL << 32 : 0);
    case 2:
    case 3:
      if (is_float) return std::bit_cast<std::uint32_t>(static_cast<float>(number)) | ~0ULL << 32;
      [[fallthrough]];
    default:
      if (is_float) return std::bit_cast<std::uint64_t>(number);
      return FlatMachine::kBase + kCodeBytes + 4096 * (1 + random() % 10) + 8 * (random() % 16);
  }
}

void compare_figures(const TimedMachine& first, const TimedMachine& second) {
  const auto others = second.figures();
  for (const auto& [figure, value] : first.figures()) {
    CAPTURE(figure);
    CHECK(value == others.at(figure));
  }
}

// Each round starts both machines somewhere in the code with fresh operands, and ends at a trap or a deadline.
void compare(const char* isa, TimedMachine& first, TimedMachine& second, const Workload& workload = kScattered) {
  std::mt19937_64 random(1);
  const std::vector<std::uint8_t> code = workload.make(first.flat.hart.isa(), random);
  first.flat.load(code);
  second.flat.load(code);

  for (int round = 0; round < workload.rounds; ++round) {
    iss::State& state = first.flat.hart.state;
    iss::State& other = second.flat.hart.state;
    for (unsigned i = 1; i < iss::kSinkRegister; ++i) {
      const bool is_float = i >= iss::kFirstFloatRegister;
      const std::uint64_t value = random_operand(random, is_float);
      state.registers[i] = is_float ? value : first.flat.hart.isa().wrap(value);
    }
    other.registers = state.registers;
    other.pc = state.pc = FlatMachine::kBase + workload.spacing * (random() % (kCodeBytes / workload.spacing));
    other.float_status = state.float_status = iss::FloatStatus::dirty;
    other.float_flags = state.float_flags = random() % 4 != 0 ? 1 : 0;
    other.float_rounding = state.float_rounding = random() % 4 != 0 ? 0 : random() % 5;

    const iss::Address start = state.pc;
    if (round % 8 == 7) {
      // It covers a page's operands with room to spare, since the two memories are not aligned alike.
      const auto written = iss::AddressRange::of(FlatMachine::kBase + kCodeBytes + 4096 * (random() % 12) - 64, 256);
      first.flat.note_device_write(written);
      second.flat.note_device_write(written);
    }
    const Cycles deadline = first.flat.hart.cycles() + 8000;
    const bool same_stop = first.flat.run_until(deadline) == second.flat.run_disturbed_until(deadline, random);
    for (FlatMachine* flat : {&first.flat, &second.flat}) {
      // To the block's end. Under dual issue, an endless loop may never start a cycle there.
      while (flat->hart.state.current != nullptr && flat->hart.cycles() < deadline + 20000)
        flat->run_until(flat->hart.cycles() + 1);
    }
    state.registers[iss::kSinkRegister] = other.registers[iss::kSinkRegister];
    if (same_stop && state.registers == other.registers && state.float_flags == other.float_flags &&
        state.now() == other.now()) {
      for (FlatMachine* flat : {&first.flat, &second.flat}) {
        if (flat->hart.state.current != nullptr) flat->hart.reset(FlatMachine::kBase);
      }
      continue;
    }
    CAPTURE(isa, round, start);
    CHECK(state.registers == other.registers);
    compare_figures(first, second);
    FAIL("the machines differ");
  }
  compare_figures(first, second);
  CHECK(first.flat.memory == second.flat.memory);
  CHECK(first.flat.hart.instructions() > 20000);
  CHECK(second.flat.rewinds > 100);
}

TEST_CASE("The engines agree to the cycle on random code under every timing model") {
  for (const char* isa : {"rv64gcb_zbc_zcb_zicond_zkn", "rv32gcb_zbc_zcb_zicond_zkn", "rv64g"}) {
    for (const auto& [name, timing] : kTimings) {
      CAPTURE(name);
      TimedMachine interpreted(isa, iss::EngineKind::interpreter, timing, true);
      TimedMachine translated(isa, iss::EngineKind::translator, timing, true, {0, 1});
      compare(isa, interpreted, translated);
    }
  }
}

TEST_CASE("The engines agree to the cycle on random loops, before and after they are hot") {
  for (const char* isa : {"rv64gcb_zbc_zcb_zicond_zkn", "rv32gcb_zbc_zcb_zicond_zkn"}) {
    for (const auto& [name, timing] : kTimings) {
      for (const bool is_disturbed : {false, true}) {
        CAPTURE(name, is_disturbed);
        TimedMachine interpreted(isa, iss::EngineKind::interpreter, timing, true);
        TimedMachine translated(isa, iss::EngineKind::translator, timing, true, {2, is_disturbed ? 16U : 17U});
        is_disturbed ? compare(isa, interpreted, translated, kLoops) : compare(isa, translated, interpreted, kLoops);
      }
    }
  }
}

TEST_CASE("Pausing inside a block, running ahead and going back change no time and no counter") {
  for (const auto& [name, timing] : kTimings) {
    for (const iss::EngineKind engine : kBothEngines) {
      CAPTURE(name, engine);
      TimedMachine straight("rv64gc", engine, timing, true);
      TimedMachine pausing("rv64gc", engine, timing, true);
      compare("rv64gc", straight, pausing);
    }
  }
}

TEST_CASE("Skipping repeated hits changes no time and no counter") {
  for (const auto& [name, timing] : kTimings) {
    CAPTURE(name);
    for (const Workload& workload : {kScattered, kLoops}) {
      TimedMachine skipping("rv64gc", iss::EngineKind::translator, timing, true);
      TimedMachine seeing("rv64gc", iss::EngineKind::interpreter, timing, false);
      compare("rv64gc", skipping, seeing, workload);
    }
  }
}

}  // namespace
}  // namespace weir::test
