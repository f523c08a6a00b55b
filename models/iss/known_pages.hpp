#pragma once

#include <algorithm>
#include <bit>
#include <bitset>
#include <unordered_map>
#include <vector>

#include "iss/page_table.hpp"

namespace weir::iss {

// The translations that a hart has made since they were last fenced. It keeps them all, whatever the size of the TLB
// that is timed, so a program that forgets sfence.vma does the same with either engine and any timing.
class KnownPages {
 public:
  size_t size() const { return pages_.size(); }

  const Page* find(Address address) const {
    const auto serves = [address](const Page* page) { return page != nullptr && page->range.contains(address); };
    if (const Page* page = large_.at(address); serves(page)) return page;
    const Page* page = small_.at(address);
    return serves(page) ? page : search(address);
  }

  bool may_have_smaller_within(const Page& page) const {
    const unsigned shift = page.walk.page_shift;
    return shift > kAreaShift || (shift != kPageShift && areas_with_small_[area_of(page.range.first)]);
  }

  // It must overlap no other.
  const Page& add(const Page& page) {
    shifts_ |= uint64_t{1} << page.walk.page_shift;
    if (page.walk.page_shift == kPageShift) areas_with_small_[area_of(page.range.first)] = true;
    small_.grow_for(size());
    large_.grow_for(size());
    return pages_[key_of(page.range.first, page.walk.page_shift)] = page;
  }

  // Forgets every page that has any of these addresses.
  void erase(AddressRange range) {
    if (const Page* page = find(range.first);
        page != nullptr && page->walk.page_shift == kPageShift && page->range.contains(range)) {
      small_.at(range.first) = nullptr;
      pages_.erase(key_of(range.first, kPageShift));
      return;
    }
    std::erase_if(pages_, [&](const auto& known) { return known.second.range.overlaps(range); });
    if (pages_.empty()) areas_with_small_.reset();
    for (auto* pages : {&small_.pages, &large_.pages}) std::ranges::fill(*pages, nullptr);
  }

 private:
  // It starts small, since most of thousands of ranks use few pages.
  template <unsigned kShift>
  struct Recent {
    static constexpr size_t kMost = 1024;

    const Page*& at(Address address) { return pages[address >> kShift & mask]; }
    void grow_for(size_t count) {
      if (2 * count < pages.size() || pages.size() == kMost) return;
      pages.assign(2 * pages.size(), nullptr);
      mask = pages.size() - 1;
    }

    size_t mask = 15;
    std::vector<const Page*> pages = std::vector<const Page*>(mask + 1);
  };

  // An area holds the second smallest page of any kind of table.
  static constexpr unsigned kAreaShift = 22;
  static constexpr size_t kAreas = 1024;

  static size_t area_of(Address address) { return (address >> kAreaShift) % kAreas; }
  static uint64_t key_of(Address address, unsigned shift) { return address >> shift | uint64_t{shift} << 56; }

  [[gnu::noinline]] const Page* search(Address address) const {
    for (uint64_t shifts = shifts_; shifts != 0; shifts &= shifts - 1) {
      const unsigned shift = std::countr_zero(shifts);
      const auto found = pages_.find(key_of(address, shift));
      if (found != pages_.end())
        return (shift == kPageShift ? small_.at(address) : large_.at(address)) = &found->second;
    }
    return nullptr;
  }

  mutable Recent<kPageShift> small_;
  mutable Recent<kPageShift + 9> large_;
  std::unordered_map<uint64_t, Page> pages_;
  std::bitset<kAreas> areas_with_small_;
  uint64_t shifts_ = 0;  // a bit for each size of page that it has seen
};

}  // namespace weir::iss
