#include "iss/page_table.hpp"

namespace weir::iss {
namespace {

constexpr unsigned kSv32Levels = 2;
constexpr unsigned kModeOverLevels = 5;  // Sv39 is mode 8, and Sv48 mode 9.
constexpr unsigned kNumberShift = 10;    // of an entry's page number
constexpr unsigned kReservedShift = 54;

constexpr uint64_t mask_of(unsigned bits) { return (uint64_t{1} << bits) - 1; }

}  // namespace

// There are no address-space identifiers, so those bits read as zero.
std::optional<PageTable> PageTable::from_satp(uint64_t satp, unsigned xlen) {
  if (xlen == 32) return PageTable{(satp >> 31 & 1) != 0 ? kSv32Levels : 0, (satp & mask_of(22)) << kPageShift};
  const auto mode = static_cast<unsigned>(satp >> 60);
  if (mode != 0 && mode != 8 && mode != 9) return {};
  return PageTable{mode == 0 ? 0 : mode - kModeOverLevels, (satp & mask_of(44)) << kPageShift};
}

uint64_t PageTable::satp(unsigned xlen) const {
  const uint64_t mode = levels == 0 ? 0 : xlen == 32 ? uint64_t{1} << 31 : uint64_t{levels + kModeOverLevels} << 60;
  return mode | root >> kPageShift;
}

Completion PageTable::find(Address address, const Reader& read, Page& page) const {
  const bool is_sv32 = levels == kSv32Levels;
  const unsigned index_bits = is_sv32 ? 10 : 9;
  const unsigned unused_bits = 64 - kPageShift - levels * index_bits;
  if (!is_sv32 && static_cast<int64_t>(address << unused_bits) >> unused_bits != static_cast<int64_t>(address))
    return Completion::page_fault;

  Walk walk{.entry_bytes = static_cast<uint8_t>(is_sv32 ? 4 : 8)};
  Address table = root;
  for (unsigned level = levels; level-- > 0;) {
    walk.page_shift = kPageShift + level * index_bits;
    const Address place = table + (address >> walk.page_shift & mask_of(index_bits)) * walk.entry_bytes;
    const std::optional<uint64_t> entry = read(walk.entries[walk.levels++] = place, walk.entry_bytes);
    if (!entry) return Completion::fault;
    const bool is_write_only = (*entry & (Page::readable | Page::writable)) == Page::writable;
    if ((*entry & Page::valid) == 0 || is_write_only || *entry >> kReservedShift != 0) break;
    table = *entry >> kNumberShift << kPageShift;
    if ((*entry & (Page::readable | Page::executable)) == 0) {
      if ((*entry & (Page::user | Page::accessed | Page::dirty)) != 0) break;  // These are reserved here.
      continue;
    }
    const uint64_t offsets = mask_of(walk.page_shift);
    if ((table & offsets) != 0) break;
    page = {{address & ~offsets, address | offsets}, table - (address & ~offsets), *entry, walk};
    return Completion::done;
  }
  return Completion::page_fault;
}

}  // namespace weir::iss
