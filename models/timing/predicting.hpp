#pragma once

#include <memory>

#include "base/registry.hpp"
#include "timing/branch_predictor.hpp"
#include "timing/pipeline.hpp"

namespace weir {

// The part of a pipeline that prices branches and jumps.
class Predicting : public Pipeline {
 public:
  struct Defaults {
    std::uint32_t mispredict, jump, indirect;
    const Presets* predictor;
    Origin origin;
    Origin jump_origin = origin;
  };

  Predicting(const Config& config, const Defaults& defaults);

  Cycles trap_cycles() const override { return 1 + *mispredict_; }
  bool follows_branches() const override { return !static_rule_ && shape_.entries == 0; }
  Cycles resolve_branch(iss::Address pc, std::int32_t offset, bool taken) override;
  iss::BranchRule branch_rule() const override;
  void watch(const iss::BranchTable& table) override;

 protected:
  using Count = Param<std::uint32_t>;
  static constexpr Range<std::uint32_t> kLatencies{1, 1000};
  static constexpr Range<std::uint32_t> kPenalties{0, 1000};

  // A default that follows a broader parameter, if the user has set that.
  static std::uint32_t like(const Count& broader, std::uint32_t otherwise) {
    return broader.is_set() ? *broader : otherwise;
  }

  // The cycles that the instruction is known to lose, on each way out of it.
  iss::InstructionCost penalties_of(const iss::Instruction& instruction) const;
  std::string penalty_signature() const;

 private:
  // Only a dynamic predictor sees branches run.
  struct Counters {
    explicit Counters(Component& predictor);

    const iss::BranchTable* table = nullptr;
    std::uint64_t branches = 0;
    std::uint64_t mispredictions = 0;
    Counter seen;
    Counter mispredicted;
  };

  unsigned penalty(bool guess, bool taken) const;

  Count mispredict_;
  Count jump_;
  Count indirect_;
  Slot<BranchPredictor> predictor_;

  const std::optional<std::string> static_rule_ = predictor_->static_rule();
  const iss::BranchShape shape_ = predictor_->table_shape();
  const std::unique_ptr<Counters> counters_ = static_rule_ ? nullptr : std::make_unique<Counters>(*predictor_);
};

}  // namespace weir
