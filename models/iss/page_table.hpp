#pragma once

#include <functional>
#include <optional>

#include "iss/environment.hpp"
#include "iss/timing.hpp"

namespace weir::iss {

// Who makes an access, as far as translation cares.
struct Rights {
  Privilege privilege = Privilege::machine;
  bool reaches_user_pages = false;  // mstatus.SUM
  bool reads_code_pages = false;    // mstatus.MXR

  bool operator==(const Rights&) const = default;
};

// A leaf of a page table: one page, of any size.
struct Page {
  enum Flag : uint8_t { valid = 1, readable = 2, writable = 4, executable = 8, user = 16, accessed = 64, dirty = 128 };

  AddressRange range;       // virtual
  Address to_physical = 0;  // Added to a virtual address.
  uint64_t entry = 0;       // as it is in memory
  Walk walk;

  bool permits(AccessKind access, const Rights& rights) const {
    const bool is_for_user = (entry & user) != 0;
    if (is_for_user != (rights.privilege == Privilege::user) &&
        (!is_for_user || access == AccessKind::fetch || !rights.reaches_user_pages))
      return false;
    const uint64_t any_of = access == AccessKind::store   ? writable
                            : access == AccessKind::fetch ? executable
                                                          : readable | (rights.reads_code_pages ? executable : 0);
    return (entry & any_of) != 0;
  }
  // What the hart sets in the entry before such an access.
  static uint64_t marks_for(AccessKind access) { return accessed | (access == AccessKind::store ? dirty : 0); }
  bool is_ready_for(AccessKind access, const Rights& rights) const {
    return permits(access, rights) && (~entry & marks_for(access)) == 0;
  }
};

// What satp selects: Sv32, Sv39 or Sv48, or with no levels no translation.
struct PageTable {
  // Nothing, if the hart may not read there.
  using Reader = std::function<std::optional<uint64_t>(Address physical, unsigned bytes)>;

  unsigned levels = 0;
  Address root = 0;

  // Nothing, for a mode that does not exist.
  static std::optional<PageTable> from_satp(uint64_t satp, unsigned xlen);
  uint64_t satp(unsigned xlen) const;

  // Fills `page` if it is done. It checks no rights, and changes nothing.
  Completion find(Address address, const Reader& read, Page& page) const;

  bool operator==(const PageTable&) const = default;
};

}  // namespace weir::iss
