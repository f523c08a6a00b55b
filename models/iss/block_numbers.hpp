#pragma once

#include <cstdlib>
#include <memory>
#include <unordered_map>

#include "iss/block.hpp"

namespace weir::iss {

// Numbers the keys of a store's blocks from 0, in the order in which they are first named. So blocks that run one after
// another have neighbouring places in each hart's JumpTable.
class BlockNumbers {
 public:
  // A direct-mapped copy of the numbers, for jumps whose target is known only when they run. It starts as zeros, which
  // is right because key 0 has number 0.
  struct Hint {
    BlockKey key;
    uint64_t number;
  };
  static constexpr uint32_t kHints = 1 << 20;
  static constexpr uint32_t place_of(BlockKey key) { return key / 2 % kHints; }

  BlockNumbers() {
    if (!hints_) throw std::bad_alloc();
  }

  uint32_t size() const { return numbers_.size(); }
  uint32_t number_of(BlockKey key) { return numbers_.try_emplace(key, numbers_.size()).first->second; }

  const Hint* hints() const { return hints_.get(); }
  static const Hint& hint_for(const Hint* hints, BlockKey key) { return hints[place_of(key)]; }
  // Gives the number, and leaves a hint of it.
  uint32_t hint(BlockKey key) {
    Hint& hint = hints_[place_of(key)];
    if (hint.key != key) hint = {key, number_of(key)};
    return hint.number;
  }

 private:
  struct Free {
    void operator()(Hint* hints) const { std::free(hints); }
  };

  std::unordered_map<BlockKey, uint32_t> numbers_{{0, 0}};
  // calloc() leaves pages alone until they are used.
  std::unique_ptr<Hint[], Free> hints_{static_cast<Hint*>(std::calloc(kHints, sizeof(Hint)))};
};

}  // namespace weir::iss
