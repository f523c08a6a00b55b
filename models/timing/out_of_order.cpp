#include <array>
#include <bitset>
#include <fmt/ranges.h>

#include "timing/predicting.hpp"

namespace weir {
namespace {

using iss::Instruction;
using iss::InstructionCost;
using iss::TimingClass;

constexpr Origin kServer = assumed("roughly a server's core of 2023; not validated");

const Presets kLargePredictor{{"model", "dynamic", kServer},
                              {"entries", "16384", kServer},
                              {"history", "10", kServer},
                              {"targets", "512", kServer}};

// A model of throughput, which has not been checked against any real core. Code runs as fast as the tightest of three
// limits allows: the width, the ports to memory, and the chains of dependences that lead from a register's value at the
// start of a block to its next. Any other latency is taken to be hidden, apart from that of misses.
class OutOfOrder final : public Predicting {
 public:
  explicit OutOfOrder(const Config& config)
      : Predicting(config,
                   {.mispredict = 14, .jump = 0, .indirect = 14, .predictor = &kLargePredictor, .origin = kServer}) {}

  std::vector<InstructionCost> schedule(std::span<const Instruction> block) const override {
    std::vector<Flow> flows(iss::kRegisterCount);
    for (unsigned index = 0; index < flows.size(); ++index) flows[index].from[index] = 1;
    std::vector<InstructionCost> costs;
    std::vector<Registers> bases;
    Registers chased;
    unsigned accesses = 0;
    unsigned held = 0;
    unsigned cycle = 0;
    for (const Instruction& instruction : block) {
      const TimingClass kind = instruction.timing_class();
      bases.push_back(flows[instruction.rs1].sources());
      const unsigned recurrence = add_to(flows, instruction);
      if (flows[instruction.rd].through_load[instruction.rd]) chased.set(instruction.rd);
      accesses += kind == TimingClass::load || kind == TimingClass::store ? 1 : 0;
      held += occupancy(kind);

      const unsigned count = costs.size() + 1;
      const unsigned end =
          std::max({cycle, (count + *width_ - 1) / *width_, (accesses + *ports_ - 1) / *ports_, held, recurrence});
      const InstructionCost lost = penalties_of(instruction);
      costs.push_back({end - cycle + lost.straight, end - cycle + lost.taken});
      cycle = end;
    }
    for (std::size_t index = 0; index < block.size(); ++index)
      costs[index].may_overlap = block[index].timing_class() == TimingClass::load && (bases[index] & chased).none();
    return costs;
  }

  unsigned miss_window() const override { return *window_; }

  std::string signature() const override {
    const std::array values{*width_, *ports_, *load_, *multiply_, *float_, *divide_, *serial_};
    return fmt::format("out_of_order {} {}", fmt::join(values, " "), penalty_signature());
  }

 private:
  using Registers = std::bitset<iss::kRegisterCount>;

  // How a register's value depends on those at the start of the block.
  struct Flow {
    Registers sources() const {
      Registers all;
      for (unsigned index = 0; index < from.size(); ++index) all[index] = from[index] != 0;
      return all;
    }

    std::array<unsigned, iss::kRegisterCount> from{};  // One more than the cycles on the longest way, or 0.
    Registers through_load;
  };

  // Returns the cycles from the first value of its destination to this one.
  unsigned add_to(std::vector<Flow>& flows, const Instruction& instruction) const {
    if (instruction.rd == iss::kSinkRegister) return 0;
    const unsigned cycles = latency(instruction.timing_class());
    Flow flow;
    for (const unsigned source : {instruction.rs1, instruction.rs2, instruction.rs3}) {
      flow.through_load |= flows[source].through_load;
      for (unsigned index = 1; index < flow.from.size(); ++index) {
        if (flows[source].from[index] != 0)
          flow.from[index] = std::max(flow.from[index], flows[source].from[index] + cycles);
      }
    }
    if (instruction.timing_class() == TimingClass::load) flow.through_load = flow.sources();
    flows[instruction.rd] = flow;
    return std::max(flow.from[instruction.rd], 1U) - 1;
  }

  unsigned latency(TimingClass kind) const {
    // clang-format off
    switch (kind) {
      case TimingClass::load: case TimingClass::atomic: return *load_;
      case TimingClass::multiply: return *multiply_;
      case TimingClass::floating: return *float_;
      case TimingClass::divide: case TimingClass::float_divide: return *divide_;
      default: return 1;
    }
    // clang-format on
  }

  // The cycles that no other such instruction can share. A divider starts on the next half way through.
  unsigned occupancy(TimingClass kind) const {
    if (kind == TimingClass::divide || kind == TimingClass::float_divide) return (*divide_ + 1) / 2;
    return kind == TimingClass::atomic || kind == TimingClass::csr || kind == TimingClass::system ? *serial_ : 0;
  }

  Count width_{*this, "width", 6, "Instructions in a cycle", kServer, {{1, 16}}};
  Count ports_{*this, "memory_ports", 3, "Loads and stores in a cycle", kServer, {{1, 16}}};
  Count window_{*this, "window", 320, "Instructions within which loads' misses overlap", kServer, {{0, 4096}}};
  Count load_{*this, "load_latency", 4, "Cycles from a load that hits to a use of its result", kServer, kLatencies};
  Count multiply_{*this, "multiply_latency", 3, "Cycles from a multiplication to its use", kServer, kLatencies};
  Count float_{*this, "float_latency", 4, "Cycles from a floating-point operation to its use", kServer, kLatencies};
  Count divide_{*this, "divide_cycles", 14, "Cycles from a division or a square root to its use", kServer, kLatencies};
  Count serial_{*this,   "serial_cycles", 8, "Cycles that an atomic, CSR or system instruction takes",
                kServer, kLatencies};
};

const Registration<OutOfOrder> kOutOfOrder{"out_of_order", "A wide core whose window overlaps misses; not validated"};

}  // namespace
}  // namespace weir
