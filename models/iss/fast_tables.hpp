#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "iss/timing.hpp"
#include "iss/types.hpp"

namespace weir::iss {

// The one fast path from a guest address to host memory. An entry says that an access is permitted, unwatched and
// free of cost; everything else happens on the slow path (MemoryUnit), which withholds entries to be called again.
struct FastTables {
  static constexpr unsigned kSlots = 256;
  static constexpr Address kNoLine = ~Address{0};

  // How a table is indexed. A slot stands for a cache set, and its line is that set's most recently used one.
  struct Shape {
    unsigned shift;
    unsigned slot_mask;
    Address line_mask;

    explicit Shape(SkipRule rule)
        : shift(rule.line_shift), slot_mask(std::clamp(rule.sets, 1U, kSlots) - 1), line_mask(~Address{0} << shift) {}
    Address line_bytes() const { return -line_mask; }
    Address line_of(Address address) const { return address & line_mask; }
    unsigned slot_of(Address address) const { return address >> shift & slot_mask; }
  };

  // Loads and stores, in either privilege, each have their own way into a slot and their own window.
  static constexpr unsigned lane(Privilege privilege, AccessKind access) {
    return 2 * static_cast<unsigned>(privilege) + static_cast<unsigned>(access);
  }

  struct alignas(64) DataSlot {
    std::array<Address, 4> tags{kNoLine, kNoLine, kNoLine, kNoLine};  // By lane: `line`, if the lane may use it.
    Address line = kNoLine;
    uintptr_t to_host = 0;  // Added to a guest address.
  };

  // A range that no cache stands before: a data buffer, or all of RAM when timing is off.
  struct Window {
    Address first = 0;
    std::array<uint64_t, 4> starts{};  // For 1, 2, 4 and 8 bytes: at how many addresses such an access can start.
    uintptr_t to_host = 0;

    AddressRange range() const { return starts[0] == 0 ? AddressRange{} : AddressRange::of(first, starts[0]); }
    void open(AddressRange range, uintptr_t offset);
  };

  using FetchSlot = std::array<Address, 2>;  // By privilege: the line's number.

  FastTables(SkipRule fetch_rule, SkipRule data_rule) : fetch_shape(fetch_rule), data_shape(data_rule) { drop_all(); }

  // A misaligned access matches no tag.
  template <size_t Bytes>
  std::byte* find(unsigned lane, Address address) {
    const DataSlot& slot = data[data_shape.slot_of(address)];
    if (slot.tags[lane] == (address & (data_shape.line_mask | (Bytes - 1)))) return host(address, slot.to_host);
    const Window& window = windows[lane];
    if (address - window.first >= window.starts[std::countr_zero(Bytes)]) return nullptr;
    ++uncached_accesses;
    return host(address, window.to_host);
  }

  bool may_fetch(Privilege privilege, Address address) const {
    return fetch[fetch_shape.slot_of(address)][static_cast<size_t>(privilege)] == address >> fetch_shape.shift;
  }

  // Records that a line is now the most recently used of its set, which ends the entries of the one before.
  DataSlot& claim_data(Address address) {
    DataSlot& slot = data[data_shape.slot_of(address)];
    if (slot.line != data_shape.line_of(address)) slot = {.line = data_shape.line_of(address)};
    return slot;
  }
  FetchSlot& claim_fetch(Address address);

  void drop_data_lines(AddressRange range);
  void drop_stores(AddressRange range);
  void drop_windows(AddressRange range);
  void drop_fetch(AddressRange range);
  void drop_all();

  static std::byte* host(Address address, uintptr_t to_host) {
    return reinterpret_cast<std::byte*>(address + to_host);  // NOLINT(performance-no-int-to-ptr)
  }

  std::array<Window, 4> windows;
  uint64_t uncached_accesses = 0;  // So that cache hits can be derived from the count of all accesses.
  Shape fetch_shape;
  Shape data_shape;
  std::array<FetchSlot, kSlots> fetch;
  std::array<DataSlot, kSlots> data;
};

}  // namespace weir::iss
