#pragma once

#include <array>
#include <unordered_map>
#include <utility>

#include "iss/jump_table.hpp"

namespace weir::iss {

// Where a hart's linked blocks were read from. Blocks stay linked through fences and changes of address space, since
// each starts with a fetch that finds out whether its page has moved. Pages go by the BlockKey of their first byte.
class CodePages {
 public:
  bool is_at(BlockKey page, Address physical) { return source_of(page).physical == physical; }

  // Takes the blocks that came from anywhere else out of `jumps`.
  void place(BlockKey page, Address physical, JumpTable& jumps) {
    Source& source = source_of(page);
    if (std::exchange(source.physical, physical) == physical) return;
    for (const uint32_t number : source.blocks) jumps.remove(number);
    source.blocks.clear();
  }

  void add_block(BlockKey page, uint32_t number) { source_of(page).blocks.push_back(number); }

  void clear() {
    pages_.clear();
    recent_ = {};
  }

 private:
  struct Source {
    Address physical = ~Address{0};
    std::vector<uint32_t> blocks;
  };
  using Pages = std::unordered_map<BlockKey, Source>;

  Source& source_of(BlockKey page) {
    Pages::value_type*& recent = recent_[page >> kPageShift & (recent_.size() - 1)];
    if (recent == nullptr || recent->first != page) recent = &*pages_.try_emplace(page).first;
    return recent->second;
  }

  Pages pages_;
  std::array<Pages::value_type*, 128> recent_{};
};

}  // namespace weir::iss
