#include "timing/replacement.hpp"

#include <algorithm>
#include <span>
#include <vector>

#include "base/random.hpp"
#include "base/registry.hpp"

namespace weir {
namespace {

class BuiltInReplacement : public Replacement {
 public:
  using Replacement::Replacement;

  void prepare(std::size_t /*sets*/, unsigned ways) override { ways_ = ways; }
  bool ignores_repeats() const override { return true; }

 protected:
  unsigned ways_ = 0;
};

// A value for each way of each set.
template <class T>
class ReplacementWith : public BuiltInReplacement {
 public:
  using BuiltInReplacement::BuiltInReplacement;

  void prepare(std::size_t sets, unsigned ways) override {
    BuiltInReplacement::prepare(sets, ways);
    values_.resize(sets * ways);
  }

 protected:
  std::span<T> values_of(std::size_t set) { return {&values_[set * ways_], ways_}; }

 private:
  std::vector<T> values_;
};

class LruReplacement final : public BuiltInReplacement {
 public:
  using BuiltInReplacement::BuiltInReplacement;

  unsigned victim(std::size_t /*set*/) override { return ways_ - 1; }
  bool sorts_by_use() const override { return true; }
};

// Each way has the number of the miss that filled it.
class FifoReplacement final : public ReplacementWith<std::uint64_t> {
 public:
  using ReplacementWith::ReplacementWith;

  void use(std::size_t set, unsigned way, bool is_new) override {
    if (is_new) values_of(set)[way] = ++fills_;
  }
  unsigned victim(std::size_t set) override {
    const std::span<std::uint64_t> filled = values_of(set);
    return std::ranges::min_element(filled) - filled.begin();
  }
  bool ignores_hits() const override { return true; }

 private:
  std::uint64_t fills_ = 0;
};

class RandomReplacement final : public BuiltInReplacement {
 public:
  using BuiltInReplacement::BuiltInReplacement;

  void seed(std::uint64_t seed) override { random_ = Random(seed, path()); }
  unsigned victim(std::size_t /*set*/) override { return random_.below(ways_); }
  bool ignores_hits() const override { return true; }

 private:
  Random random_{0};
};

// A binary tree over the ways, of any number. Each fork points away from the half that was used last, and is kept at
// the first way of its upper half.
class TreeReplacement final : public ReplacementWith<std::uint8_t> {
 public:
  using ReplacementWith::ReplacementWith;

  void use(std::size_t set, unsigned way, bool /*is_new*/) override {
    descend([&](unsigned fork) {
      values_of(set)[fork] = way < fork ? 1 : 0;
      return way >= fork;
    });
  }
  unsigned victim(std::size_t set) override {
    return descend([&](unsigned fork) { return values_of(set)[fork] != 0; });
  }

 private:
  template <class GoesUp>
  unsigned descend(GoesUp goes_up) const {
    unsigned low = 0;
    for (unsigned high = ways_; high - low > 1;) {
      const unsigned fork = (low + high) / 2;
      (goes_up(fork) ? low : high) = fork;
    }
    return low;
  }
};

const Registration<LruReplacement> kLruReplacement{"lru", "The least recently used line"};
const Registration<FifoReplacement> kFifoReplacement{"fifo", "The line that came first"};
const Registration<RandomReplacement> kRandomReplacement{"random", "Any line, as sim.seed decides"};
const Registration<TreeReplacement> kTreeReplacement{"pseudo_lru", "The line that a binary tree of bits points at"};

}  // namespace
}  // namespace weir
