#pragma once

#include <vector>

#include "iss/block.hpp"

namespace weir::iss {

// One hart's view of its code: where its engine enters each block. It is direct-mapped by address, so code that spans
// less than twice its size in bytes has no conflicts, and it grows when conflicts become frequent.
class JumpTable {
 public:
  // What translated code reads: a block's slot is at `slots` + (offset_of(key) & mask).
  struct View {
    const void** slots = nullptr;
    uint32_t mask = 0;
  };

  // A user-mode block takes the slot after that of the machine-mode one.
  static constexpr uint32_t offset_of(BlockKey key) { return static_cast<uint32_t>(key * 4 + 4); }
  static const void*& slot(const View& view, BlockKey key) {
    return view.slots[(offset_of(key) & view.mask) / sizeof(void*)];
  }

  explicit JumpTable(View& view) : view_(view) {}

  // Empties the table, at a cost that follows what was in it. It takes no memory before the first call.
  void clear(const void* vacant) {
    if (vacant != vacant_ || slots_.empty()) return rebuild(std::max(slots_.size(), kFewestSlots), vacant);
    for (const void** used : used_) *used = vacant;
    used_.clear();
  }

  void put(BlockKey key, const void* entry) {
    if (slot(view_, key) != vacant_ && ++conflicts_ > slots_.size() / 4 && slots_.size() < kMostSlots) {
      rebuild(4 * slots_.size(), vacant_);
    }
    const void*& place = slot(view_, key);
    if (place == vacant_) used_.push_back(&place);
    place = entry;
  }

 private:
  static constexpr size_t kFewestSlots = 1 << 12;
  static constexpr size_t kMostSlots = 1 << 20;

  void rebuild(size_t count, const void* vacant) {
    vacant_ = vacant;
    slots_.assign(count, vacant);
    used_.clear();
    conflicts_ = 0;
    view_ = {slots_.data(), static_cast<uint32_t>((count - 1) * sizeof(void*))};
  }

  View& view_;
  std::vector<const void*> slots_;
  std::vector<const void**> used_;
  const void* vacant_ = nullptr;
  size_t conflicts_ = 0;
};

}  // namespace weir::iss
