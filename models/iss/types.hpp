#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "base/time.hpp"

namespace weir::iss {

using Address = uint64_t;

// Both ends are inside, so that a range can reach the top of the address space.
struct AddressRange {
  Address first = 1;
  Address last = 0;

  static constexpr AddressRange of(Address first, uint64_t bytes) { return {first, first + bytes - 1}; }
  static constexpr AddressRange everything() { return {0, ~Address{0}}; }

  constexpr bool contains(Address address) const { return first <= address && address <= last; }
  constexpr bool contains(AddressRange other) const { return contains(other.first) && contains(other.last); }
  constexpr bool empty() const { return first > last; }
  constexpr AddressRange operator&(AddressRange other) const {
    return {std::max(first, other.first), std::min(last, other.last)};
  }
  constexpr bool overlaps(AddressRange other) const { return !(*this & other).empty(); }

  constexpr void include(AddressRange other) {
    *this = empty() ? other : AddressRange{std::min(first, other.first), std::max(last, other.last)};
  }

  // Shrinks to the side of `hole` that holds `keep`, or to nothing if `keep` is in the hole.
  constexpr void avoid(AddressRange hole, Address keep) {
    if (!overlaps(hole)) return;
    if (hole.contains(keep)) {
      *this = {};
    } else if (keep < hole.first) {
      last = hole.first - 1;
    } else {
      first = hole.last + 1;
    }
  }
};

// The order of the first three is that of the R, W and X bits of PMP.
enum class AccessKind : uint8_t { load, store, fetch, prefetch };

using Permissions = uint8_t;
constexpr Permissions kAnyAccess = 7;
constexpr Permissions permission(AccessKind access) { return 1U << static_cast<unsigned>(access); }

enum class Privilege : uint8_t { machine, user, supervisor };
// As in mstatus.MPP.
constexpr unsigned level_of(Privilege privilege) {
  return privilege == Privilege::machine ? 3 : privilege == Privilege::supervisor ? 1 : 0;
}
// Fast tables and blocks tell only user mode from the rest. A hart empties its tables when it goes between the other
// two.
constexpr unsigned is_user(Privilege privilege) { return static_cast<unsigned>(privilege) & 1; }

constexpr unsigned kPageShift = 12;
constexpr uint64_t kPageBytes = uint64_t{1} << kPageShift;
constexpr Address page_of(Address address) { return address & -kPageBytes; }

// Every cycle of a core belongs to exactly one of these.
enum class Activity : uint8_t { busy, cache_stall, buffer_stall, polling, idle };

// The values are the bit numbers in mip.
enum class Interrupt : uint8_t {
  supervisor_software = 1,
  software = 3,
  supervisor_timer = 5,
  timer = 7,
  supervisor_external = 9,
  external = 11,
};

// The values are the exception codes in mcause.
enum class Exception : uint8_t {
  misaligned_fetch = 0,
  fetch_fault = 1,
  illegal_instruction = 2,
  breakpoint = 3,
  misaligned_load = 4,
  load_fault = 5,
  misaligned_store = 6,
  store_fault = 7,
  user_call = 8,
  supervisor_call = 9,
  machine_call = 11,
  fetch_page_fault = 12,
  load_page_fault = 13,
  store_page_fault = 15,
};

struct Trap {
  bool is_interrupt = false;
  unsigned code = 0;
  Address pc = 0;
  uint64_t value = 0;  // mtval

  // Such as "illegal instruction".
  std::string_view cause() const;
};

}  // namespace weir::iss
