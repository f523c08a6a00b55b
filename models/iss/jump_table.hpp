#pragma once

#include <algorithm>
#include <vector>

#include "iss/block_numbers.hpp"

namespace weir::iss {

// One hart's view of its code: where its engine enters each block, by the block's number.
class JumpTable {
 public:
  // What translated code reads.
  struct View {
    const void** slots = nullptr;
    uint64_t size = 0;
    const BlockNumbers::Hint* hints = nullptr;
  };

  // Null, or the engine's vacant entry, if the block must be looked for.
  static const void* find(const View& view, BlockKey key) {
    const BlockNumbers::Hint& hint = BlockNumbers::hint_for(view.hints, key);
    return hint.key == key && hint.number < view.size ? view.slots[hint.number] : nullptr;
  }

  explicit JumpTable(View& view) : view_(view) {}

  // For a new store.
  void reset(const BlockNumbers& numbers, const void* vacant) {
    numbers_ = &numbers;
    vacant_ = vacant;
    slots_.clear();
    used_.clear();
    view_ = {nullptr, 0, numbers.hints()};
  }

  // Null if it is vacant.
  const void* at(uint32_t number) const {
    return number < view_.size && view_.slots[number] != vacant_ ? view_.slots[number] : nullptr;
  }

  // The numbers that have been put in, some of which may have been removed.
  const std::vector<uint32_t>& used() const { return used_; }

  // Empties the table, at a cost that follows what was in it.
  void clear() {
    for (const uint32_t number : used_) slots_[number] = vacant_;
    used_.clear();
  }

  void remove(uint32_t number) {
    slots_[number] = vacant_;
    if (used_.size() <= 2 * slots_.size()) return;
    // A block that is put back is listed again.
    std::ranges::sort(used_);
    used_.erase(std::unique(used_.begin(), used_.end()), used_.end());
  }

  // Also makes room for every number that the block's translation may name.
  void put(uint32_t number, const void* entry) {
    if (slots_.size() < numbers_->size()) {
      // Thousands of harts have one each, so it does not double.
      if (slots_.capacity() < numbers_->size()) slots_.reserve(numbers_->size() + numbers_->size() / 8);
      slots_.resize(numbers_->size(), vacant_);
      view_.slots = slots_.data();
      view_.size = slots_.size();
    }
    if (slots_[number] == vacant_) used_.push_back(number);
    slots_[number] = entry;
  }

 private:
  View& view_;
  const BlockNumbers* numbers_ = nullptr;
  std::vector<const void*> slots_;
  std::vector<uint32_t> used_;
  const void* vacant_ = nullptr;
};

}  // namespace weir::iss
