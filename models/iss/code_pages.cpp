#include "iss/code_pages.hpp"

#include <cstring>
#include <utility>

namespace weir::iss {

bool CodePages::Source::has_copy_of(Bytes bytes) const {
  return copy && !bytes.empty() && std::memcmp(copy->data(), bytes.data(), kPageBytes) == 0;
}

CodePages::Recent& CodePages::search(BlockKey page) {
  if (pages_.size() > 2 * recent_.size() && recent_.size() < kMostRecent) {
    recent_.assign(4 * recent_.size(), {});
    recent_mask_ = recent_.size() - 1;
  }
  Recent& recent = recent_[page >> kPageShift & recent_mask_];
  Source& source = recent.page == page ? *recent.source : pages_[page];
  return recent = {page, era_, source.checked_in >= code_fenced_in_ ? source.physical : kNowhere, nullptr, &source};
}

bool CodePages::place(BlockKey page, Address physical, Bytes bytes, JumpTable& jumps) {
  Recent& recent = recall(page);
  Source& source = *recent.source;
  recent = {page, era_, physical, nullptr, &source};
  source.checked_in = era_;
  const bool has_moved = std::exchange(source.physical, physical) != physical;
  if (source.has_copy_of(bytes)) return true;

  for (const uint32_t number : source.blocks) jumps.remove(number);
  source.blocks.clear();
  source.copy.reset();
  if (!has_moved && !bytes.empty()) {
    source.copy = std::make_unique_for_overwrite<std::array<std::byte, kPageBytes>>();
    std::ranges::copy(bytes, source.copy->begin());
  }
  return false;
}

void CodePages::clear() {
  pages_.clear();
  std::ranges::fill(recent_, Recent{});
}

}  // namespace weir::iss
