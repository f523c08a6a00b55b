#include "timing/branch_predictor.hpp"

#include <bit>

#include "base/registry.hpp"

namespace weir {
namespace {

class StaticPredictor final : public BranchPredictor {
 public:
  using BranchPredictor::BranchPredictor;

  bool predict(iss::Address /*pc*/, std::int32_t offset) const override {
    return *taken_ == "all" || (*taken_ == "backward" && offset <= 0);
  }
  std::optional<std::string> static_rule() const override { return *taken_; }

 private:
  Choice taken_{*this,
                "taken",
                "backward",
                {"backward", "none", "all"},
                "The branches that it predicts taken",
                assumed("they close loops")};
};

// Saturating counters, which start at "weakly not taken". A branch's counter is picked by its address and the latest
// outcomes of all branches: bimodal without history, and gshare with it.
class DynamicPredictor final : public BranchPredictor {
 public:
  explicit DynamicPredictor(const Config& config) : BranchPredictor(config) {
    if (!std::has_single_bit(*entries_)) entries_.reject("it must be a power of two");
    if (*targets_ != 0 && !std::has_single_bit(*targets_)) targets_.reject("it must be 0 or a power of two");
    if (*hashed_ > *history_ || 1U << *hashed_ > *entries_)
      hashed_.reject("it cannot exceed `history`, or the bits that pick one of the `entries`");
  }

  bool predict(iss::Address pc, std::int32_t /*offset*/) const override { return table().predict(pc); }
  void learn(iss::Address pc, bool taken) override { table().learn(pc, taken, nullptr); }

  iss::BranchShape table_shape() const override {
    return {*entries_, static_cast<std::uint8_t>((1 << *counter_bits_) - 1), static_cast<std::uint8_t>(*history_),
            static_cast<std::uint8_t>(*hashed_), *targets_};
  }

 private:
  // Only a pipeline that asks for each guess needs it.
  iss::BranchTable& table() const { return table_ ? *table_ : table_.emplace(table_shape()); }

  using Count = Param<std::uint32_t>;
  static constexpr Origin kSmall = assumed("usual in a small core");

  Count entries_{*this, "entries", 1024, "Counters", kSmall, {{1, 1 << 20}}};
  Count counter_bits_{*this, "counter_bits", 2, "Bits of a counter", kSmall, {{1, 3}}};
  Count history_{*this,  "history", 0, "Outcomes that help to pick a counter: 0 is bimodal, more is gshare",
                 kSmall, {{0, 20}}};
  Count hashed_{*this,  "hashed_history",
                0,      "Bits to which the outcomes are hashed, as in Rocket; 0 takes them as they are",
                kSmall, {{0, 20}}};
  Count targets_{*this,  "targets",
                 0,      "Indirect jumps whose latest target it keeps. With any, it also guesses every return",
                 kSmall, {{0, 1 << 16}}};

  mutable std::optional<iss::BranchTable> table_;
};

const Registration<StaticPredictor> kStaticPredictor{"static", "Guesses by a branch's direction"};
const Registration<DynamicPredictor> kDynamicPredictor{"dynamic", "Learns from each branch, in saturating counters"};

}  // namespace
}  // namespace weir
