#pragma once

#include <array>
#include <bit>
#include <unordered_map>

#include "iss/page_table.hpp"

namespace weir::iss {

// The translations that a hart has made since they were last fenced. It keeps them all, whatever the size of the TLB
// that is timed, so a program that forgets sfence.vma does the same with either engine and any timing.
class KnownPages {
 public:
  size_t size() const { return pages_.size(); }

  const Page* find(Address address) const {
    const Page*& recent = recent_[address >> kPageShift & (recent_.size() - 1)];
    if (recent != nullptr && recent->range.contains(address)) return recent;
    for (uint64_t shifts = shifts_; shifts != 0; shifts &= shifts - 1) {
      const auto found = pages_.find(key_of(address, std::countr_zero(shifts)));
      if (found != pages_.end()) return recent = &found->second;
    }
    return nullptr;
  }

  // It must overlap no other.
  const Page& add(const Page& page) {
    shifts_ |= uint64_t{1} << page.walk.page_shift;
    return pages_[key_of(page.range.first, page.walk.page_shift)] = page;
  }

  // Forgets every page that has any of these addresses.
  void erase(AddressRange range) {
    if (const Page* page = find(range.first);
        page != nullptr && page->walk.page_shift == kPageShift && page->range.contains(range)) {
      recent_[range.first >> kPageShift & (recent_.size() - 1)] = nullptr;
      pages_.erase(key_of(range.first, kPageShift));
      return;
    }
    std::erase_if(pages_, [&](const auto& known) { return known.second.range.overlaps(range); });
    recent_ = {};
  }

 private:
  static uint64_t key_of(Address address, unsigned shift) { return address >> shift | uint64_t{shift} << 56; }

  std::unordered_map<uint64_t, Page> pages_;
  uint64_t shifts_ = 0;  // a bit for each size of page that it has seen
  mutable std::array<const Page*, 1024> recent_{};
};

}  // namespace weir::iss
