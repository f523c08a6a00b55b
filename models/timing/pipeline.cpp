#include "timing/pipeline.hpp"

#include "base/registry.hpp"

namespace weir {
namespace {

using iss::Instruction;
using iss::InstructionCost;

class OnePerCycle final : public Pipeline {
 public:
  using Pipeline::Pipeline;

  std::vector<InstructionCost> schedule(std::span<const Instruction> block) const override {
    return std::vector<InstructionCost>(block.size());
  }
  std::string signature() const override { return "one_per_cycle"; }
  Cycles trap_cycles() const override { return 1; }
};

const Registration<OnePerCycle> kOnePerCycle{"one_per_cycle", "Every instruction takes one cycle"};

}  // namespace
}  // namespace weir
