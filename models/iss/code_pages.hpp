#pragma once

#include <array>
#include <unordered_map>
#include <utility>

#include "iss/jump_table.hpp"
#include "iss/page_table.hpp"

namespace weir::iss {

// Where a hart's linked blocks were read from. Blocks stay linked through fences and changes of address space, since
// each starts with a fetch that finds out whether its page has moved. Pages go by the BlockKey of their first byte.
class CodePages {
 public:
  struct Source {
    Address physical = ~Address{0};
    std::vector<uint32_t> blocks;
  };

  // All that a missed fetch asks about its page, in one place.
  struct Recent {
    BlockKey page = ~BlockKey{0};
    Address physical = 0;
    const Page* translation = nullptr;  // if one is known to lead there, and to allow the fetch
    Source* source = nullptr;
  };

  Recent& recall(BlockKey page) {
    Recent& recent = recent_[page >> kPageShift & (recent_.size() - 1)];
    if (recent.page != page) [[unlikely]]
      recent = search(page);
    return recent;
  }

  bool is_at(BlockKey page, Address physical) { return recall(page).physical == physical; }

  // Takes the blocks that came from anywhere else out of `jumps`.
  void place(BlockKey page, Address physical, JumpTable& jumps) {
    Recent& recent = recall(page);
    if (std::exchange(recent.physical, physical) == physical) return;
    recent.translation = nullptr;
    recent.source->physical = physical;
    for (const uint32_t number : recent.source->blocks) jumps.remove(number);
    recent.source->blocks.clear();
  }

  void add_block(BlockKey page, uint32_t number) { recall(page).source->blocks.push_back(number); }

  void forget_translations() {
    for (Recent& recent : recent_) recent.translation = nullptr;
  }

  void clear() {
    pages_.clear();
    recent_ = {};
  }

 private:
  [[gnu::noinline]] Recent search(BlockKey page) {
    Source& source = pages_[page];
    return {page, source.physical, nullptr, &source};
  }

  std::unordered_map<BlockKey, Source> pages_;
  std::array<Recent, 64> recent_{};
};

}  // namespace weir::iss
