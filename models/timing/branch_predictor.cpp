#include "timing/branch_predictor.hpp"

#include <bit>
#include <vector>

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

// Two-bit counters, which start at "weakly not taken". A branch's counter is picked by its address in halfwords, XORed
// with the latest outcomes of all branches: bimodal without history, and gshare with it.
class DynamicPredictor final : public BranchPredictor {
 public:
  explicit DynamicPredictor(const Config& config) : BranchPredictor(config) {
    if (!std::has_single_bit(*entries_)) entries_.reject("it must be a power of two");
  }

  bool predict(iss::Address pc, std::int32_t /*offset*/) const override { return counters_[index_of(pc)] >= 2; }

  void learn(iss::Address pc, bool taken) override {
    std::uint8_t& counter = counters_[index_of(pc)];
    if (taken && counter < 3) ++counter;
    if (!taken && counter > 0) --counter;
    outcomes_ = (outcomes_ << 1 | (taken ? 1 : 0)) & ((1U << *history_) - 1);
  }

 private:
  std::size_t index_of(iss::Address pc) const { return (pc >> 1 ^ outcomes_) & (*entries_ - 1); }

  Param<std::uint32_t> entries_{*this,         "entries", 1024, "Two-bit counters", assumed("usual in a small core"),
                                {{1, 1 << 20}}};
  Param<std::uint32_t> history_{*this,
                                "history",
                                0,
                                "Outcomes that help to pick a counter: 0 is bimodal, more is gshare",
                                assumed("usual in a small core"),
                                {{0, 20}}};

  std::vector<std::uint8_t> counters_ = std::vector<std::uint8_t>(*entries_, 1);
  std::uint32_t outcomes_ = 0;
};

const Registration<StaticPredictor> kStaticPredictor{"static", "Guesses by a branch's direction"};
const Registration<DynamicPredictor> kDynamicPredictor{"dynamic", "Learns from each branch, in two-bit counters"};

}  // namespace
}  // namespace weir
