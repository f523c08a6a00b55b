#pragma once

#include <array>
#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

#include "iss/jump_table.hpp"
#include "iss/page_table.hpp"

namespace weir::iss {

// Where a hart's linked blocks were read from. Blocks stay linked through fences and changes of address space, since
// each starts with a fetch that finds out whether its page has moved, or after a fence.i whether it has changed. Pages
// go by the BlockKey of their first byte.
class CodePages {
 public:
  static constexpr Address kNowhere = ~Address{0};
  // A page's bytes, or none if it is not all in one piece of memory.
  using Bytes = std::span<const std::byte>;

  struct Source {
    bool has_copy_of(Bytes bytes) const;

    Address physical = kNowhere;
    uint64_t checked_in = 0;  // an era
    std::vector<uint32_t> blocks;
    // What all those blocks were read from. Only a page that is used on both sides of a fence.i has one.
    std::unique_ptr<std::array<std::byte, kPageBytes>> copy;
  };

  // All that a missed fetch asks about its page, in one place.
  struct Recent {
    BlockKey page = ~BlockKey{0};
    uint64_t era = 0;
    Address physical = kNowhere;        // unless it has been checked since the last fence.i
    const Page* translation = nullptr;  // if one is known to lead there, and to allow the fetch
    Source* source = nullptr;
  };

  Recent& recall(BlockKey page) {
    Recent& recent = recent_[page >> kPageShift & recent_mask_];
    return recent.page == page && recent.era == era_ ? recent : search(page);
  }

  bool is_at(BlockKey page, Address physical) { return recall(page).physical == physical; }
  // Says whether the page's blocks are those of these bytes, and else takes them out of `jumps`.
  bool place(BlockKey page, Address physical, Bytes bytes, JumpTable& jumps);
  // `read` gives the Bytes of a physical page.
  void add_block(BlockKey page, uint32_t number, const auto& read) {
    Source& source = *recall(page).source;
    source.blocks.push_back(number);
    if (source.copy && !source.has_copy_of(read(source.physical))) source.copy.reset();
  }

  void forget_translations() { ++era_; }
  void fence_code() { code_fenced_in_ = ++era_; }
  void clear();

 private:
  static constexpr size_t kMostRecent = 1024;

  [[gnu::noinline]] Recent& search(BlockKey page);

  std::unordered_map<BlockKey, Source> pages_;
  uint64_t era_ = 0;  // Each fence of either kind starts one.
  uint64_t code_fenced_in_ = 0;
  // It starts small, since most of thousands of ranks use few pages.
  size_t recent_mask_ = 63;
  std::vector<Recent> recent_ = std::vector<Recent>(recent_mask_ + 1);
};

}  // namespace weir::iss
