#pragma once

#include <array>
#include <unordered_map>

#include "iss/jump_table.hpp"

namespace weir::iss {

// Where a hart's linked blocks were read from. Blocks stay linked through fences and changes of address space, since
// each starts with a fetch that finds out whether its page has moved. Pages go by the BlockKey of their first byte.
class CodePages {
 public:
  bool is_at(BlockKey page, Address physical) const {
    Recent& recent = recent_of(page);
    if (recent.page == page) return recent.physical == physical;
    const auto found = pages_.find(page);
    if (found == pages_.end()) return false;
    recent = {page, found->second.physical};
    return recent.physical == physical;
  }

  // Takes the blocks that came from anywhere else out of `jumps`.
  void place(BlockKey page, Address physical, JumpTable& jumps) {
    if (is_at(page, physical)) return;
    Source& source = pages_[page];
    for (const uint32_t number : source.blocks) jumps.remove(number);
    source.blocks.clear();
    source.physical = physical;
    recent_of(page) = {page, physical};
  }

  void add_block(BlockKey page, uint32_t number) { pages_[page].blocks.push_back(number); }

  void clear() {
    pages_.clear();
    recent_ = {};
  }

 private:
  struct Source {
    Address physical = 0;
    std::vector<uint32_t> blocks;
  };

  struct Recent {
    BlockKey page = ~BlockKey{0};
    Address physical = 0;
  };

  Recent& recent_of(BlockKey page) const { return recent_[page >> kPageShift & (recent_.size() - 1)]; }

  std::unordered_map<BlockKey, Source> pages_;
  mutable std::array<Recent, 128> recent_{};
};

}  // namespace weir::iss
