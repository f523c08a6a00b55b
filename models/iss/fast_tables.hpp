#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "iss/timing.hpp"
#include "iss/types.hpp"
#include "iss/undo_log.hpp"

namespace weir::iss {

// Loads and stores, in user mode or not, each have their own entries.
constexpr unsigned kLanes = 4;
constexpr unsigned lane_of(Privilege privilege, AccessKind access) {
  return 2 * is_user(privilege) + (access == AccessKind::store ? 1 : 0);
}

constexpr bool is_store_lane(unsigned lane) { return lane % 2 != 0; }

inline std::byte* host_pointer(Address address, uintptr_t to_host) {
  return reinterpret_cast<std::byte*>(address + to_host);  // NOLINT(performance-no-int-to-ptr)
}

// How addresses fall into the lines and slots of a table.
template <unsigned Slots>
struct TableShape {
  unsigned shift;
  unsigned slot_mask;
  Address line_mask;
  bool keeps_second;
  uint32_t
      colour_bits;  // Those of an address above its page's offset that pick a slot, if it must be the physical one.

  // With `mixes_sets`, a virtual address may lie in another set than its physical one.
  explicit TableShape(SkipRule rule, bool mixes_sets = false)
      : shift(rule.line_shift),
        slot_mask(std::clamp(rule.sets * std::max(rule.spread, 1U), 1U, Slots) - 1),
        line_mask(~Address{0} << shift),
        keeps_second(rule.keeps_second || rule.spread != 0),
        colour_bits(mixes_sets && !rule.is_free ? page_of(slot_mask << shift) : 0) {}
  Address line_bytes() const { return -line_mask; }
  Address line_of(Address address) const { return address & line_mask; }
  unsigned slot_of(Address address) const { return address >> shift & slot_mask; }

  // Visits each slot once at most, however large the range is.
  void for_slots_of(AddressRange range, auto visit) const {
    const Address more_slots = std::min<Address>((range.last - line_of(range.first)) >> shift, slot_mask);
    for (Address i = 0; i <= more_slots; ++i) visit((slot_of(range.first) + i) & slot_mask);
  }
  // The same, where only the offset in the page is known of the addresses that picked the slots.
  void for_slots_of_any_colour(AddressRange range, auto visit) const {
    if (page_of(range.first) != page_of(range.last)) return for_slots_of(AddressRange::everything(), visit);
    for (Address page = 0; page <= Address{slot_mask} << shift; page += kPageBytes)
      for_slots_of({page + range.first % kPageBytes, page + range.last % kPageBytes}, visit);
  }
};

// For each virtual page, the colour bits in which its physical address differs. Pages share places here, so it is a
// guess, and a wrong one leads to a slot that lacks the line. It is untouched unless the shape has such bits.
struct Colours {
  static constexpr unsigned kPages = 1024;
  static constexpr unsigned place_of(Address address) { return (address >> kPageShift) % kPages; }

  unsigned slot_of(const auto& shape, Address address) const {
    return shape.slot_of(shape.colour_bits != 0 ? address ^ differences[place_of(address)] : address);
  }
  // Returns the slot.
  unsigned learn(const auto& shape, Address address, Address physical) {
    if (shape.colour_bits != 0) address ^= differences[place_of(address)] = (address ^ physical) & shape.colour_bits;
    return shape.slot_of(address);
  }
  void clear(const auto& shape) {
    if (shape.colour_bits != 0) differences.fill(0);
  }

  std::array<uint32_t, kPages> differences;
};

// Entries for lines of data. A slot stands for a cache set, and its `front` is that set's most recently used line.
struct LineTable {
  static constexpr unsigned kSlots = 256;
  static constexpr Address kNoLine = ~Address{0};
  using Shape = TableShape<kSlots>;

  struct Entry {
    std::array<Address, kLanes> tags;  // Its virtual address for each lane that may use it, else kNoLine.
    Address line;                      // physical
    uintptr_t to_host;                 // Added to a virtual address.

    // Its open lanes all have the same one.
    Address virtual_line() const { return tags[0] & tags[1] & tags[2] & tags[3]; }
    void close() { tags.fill(kNoLine); }
  };

  // On a hit in `second`, translated code swaps the two. The model hears of that before its next access to the set.
  struct alignas(128) Slot {
    Entry front;
    Address last_seen;  // By the model.
    alignas(64) Entry second;
  };

  explicit LineTable(SkipRule rule) : shape(rule) { clear(); }
  void clear();

  // That of a misaligned access matches no entry, not even a closed one.
  Address tag_for(Address address, unsigned bytes) const {
    return std::min(address & (shape.line_mask | (bytes - 1)), kNoLine - 1);
  }
  unsigned slot_of(Address address) const { return colours.slot_of(shape, address); }
  template <size_t Bytes>
  const Entry* find(unsigned lane, Address address) const {
    const Entry& entry = slots[slot_of(address)].front;
    return entry.tags[lane] == tag_for(address, Bytes) ? &entry : nullptr;
  }

  // Before the model sees an access: makes its line the most recently used of its set.
  Entry& claim(Address address, Address physical, AccessKind access, auto& model) {
    Slot& slot = slots[colours.learn(shape, address, physical)];
    report_order(slot, access, model);
    return promote(slot, physical);
  }

  // The steps of claim().
  static void report_order(const Slot& slot, AccessKind access, auto& model) {
    if (slot.front.line != slot.last_seen) model.touch(access, slot.front.line);
  }
  Entry& promote(Slot& slot, Address physical) const {
    const Address line = shape.line_of(physical);
    slot.last_seen = line;
    if (slot.front.line == line) return slot.front;
    if (shape.keeps_second) slot.second = slot.front;
    slot.front.line = line;
    slot.front.close();
    return slot.front;
  }

  // Tells the model of the order in every slot, and starts again with that rule.
  void reshape(SkipRule rule, MemoryTiming& timing);

  void drop(AddressRange range);
  // Quicker, if all of the range has one offset to physical addresses.
  void drop(AddressRange range, Address to_physical);
  // These three take physical addresses. The first says whether someone else's access would conflict with an entry.
  bool conflicts_with(AddressRange range, AccessKind access);
  void drop_physical(AddressRange range);
  void drop_stores(AddressRange range);
  // Without paging, for a line that the cache has replaced.
  void drop_line(Address line) {
    Slot& slot = slots[shape.slot_of(line)];
    if (slot.front.line == line) slot.front.close();
    if (slot.second.line == line) slot.second.close();
  }

  Shape shape;
  bool is_paged = false;           // Virtual and physical addresses may differ.
  bool mixes_sets = false;         // They may then lie in different sets.
  std::array<Slot, kSlots> slots;  // Those past the shape's mask are never touched.
  Colours colours;
};

// The same for code. An entry is one word, and those of consecutive lines lie together: with thousands of cores, each
// line of this table that a turn touches is a miss in the simulating machine's cache.
struct CodeTable {
  static constexpr unsigned kSlots = 512;
  using Shape = TableShape<kSlots>;

  // A line's address, and in its low bits the privilege that may fetch from it, or this.
  using Entry = Address;
  static constexpr Entry kClosed = 3;
  static constexpr Entry entry_for(Address line, Privilege privilege) { return line | is_user(privilege); }

  struct Behind {
    Entry second;
    Entry last_seen;  // By the model. It is always closed.
  };

  // The physical lines of a slot: the one that the model saw last, and the other.
  struct Sources {
    Address last_seen = ~Address{0};
    Address other = ~Address{0};
  };

  explicit CodeTable(SkipRule rule) : shape(rule) { clear(); }

  unsigned slot_of(Address address) const { return colours.slot_of(shape, address); }
  bool holds(Address address, Privilege privilege) const {
    return front[slot_of(address)] == entry_for(shape.line_of(address), privilege);
  }
  Entry& claim(Address address, Address physical, auto& model) {
    const unsigned slot = colours.learn(shape, address, physical);
    Entry& entry = front[slot];
    auto& [second, last_seen] = behind[slot];
    const bool has_swapped = (entry | kClosed) != last_seen;
    last_seen = shape.line_of(address) | kClosed;
    if (sources != nullptr) {
      Sources& lines = sources[slot];
      if (has_swapped) std::swap(lines.last_seen, lines.other);
      if (has_swapped) model.touch(AccessKind::fetch, lines.last_seen);
      const bool is_same_address = (entry | kClosed) == last_seen;
      if (is_same_address && lines.last_seen == shape.line_of(physical)) return entry;
      lines.other = std::exchange(lines.last_seen, shape.line_of(physical));
      // A swap of two entries for one virtual address could not be seen.
      if (shape.keeps_second) second = is_same_address ? entry | kClosed : entry;
      return entry = last_seen;
    }
    if (has_swapped) model.touch(AccessKind::fetch, shape.line_of(entry));
    if ((entry | kClosed) == last_seen) return entry;
    if (shape.keeps_second) second = entry;
    return entry = last_seen;
  }
  void open(Entry& entry, Address address, Privilege privilege) {
    entry = entry_for(shape.line_of(address), privilege);
    opened.include(AddressRange::of(address, 1));
  }
  void drop(AddressRange range);
  void drop_line(Address line) {
    const unsigned slot = shape.slot_of(line);
    for (Entry* entry : {&front[slot], &behind[slot].second}) *entry |= shape.line_of(*entry) == line ? kClosed : 0;
  }
  // Tells the model of the order in every slot, and starts again with that rule and with virtual addresses.
  void reshape(SkipRule rule, bool mixes_sets, std::vector<Sources>& storage, MemoryTiming& timing);
  void clear();

  Shape shape;
  AddressRange opened;         // Spans all open entries, so that a loop with a fence.i need not search the whole table.
  Sources* sources = nullptr;  // By slot, once it pages.
  std::array<Entry, kSlots> front;
  std::array<Behind, kSlots> behind;
  Colours colours;
};

// An entry for a range that no cache stands before: a data buffer, or all of RAM when timing is off.
struct Window {
  Address first = 0;
  std::array<uint64_t, 4> starts{};  // For 1, 2, 4 and 8 bytes: at how many addresses such an access can start.
  uintptr_t to_host = 0;

  void open(AddressRange range, uintptr_t offset);
  bool covers(Address address, size_t bytes) const {
    return address - first < starts[0] && bytes <= starts[0] - (address - first);
  }
  void drop(AddressRange range) {
    if (starts[0] != 0 && range.overlaps(AddressRange::of(first, starts[0]))) *this = {};
  }
};

// An entry for untimed RAM that other harts use too. It serves an aligned access if SharedMemory lists the hart among
// the users of its line, and for a store as the only one. So its size is not that of a cache.
struct SharedWindow {
  static constexpr unsigned kLineShift = 6;

  Address first = 0;
  uint64_t bytes = 0;
  uintptr_t to_host = 0;
  const uint64_t* users = nullptr;  // By line, from `first` on.
  uint64_t user = 0;
};

// The one fast path from a guest address to host memory. An entry says that an access is permitted, unwatched and
// free of cost; everything else happens on the slow path (MemoryUnit), which withholds entries to be called again.
struct FastTables {
  FastTables(SkipRule fetch_rule, SkipRule data_rule) : code(fetch_rule), data(data_rule) {}

  template <size_t Bytes>
  std::byte* find(unsigned lane, Address address) {
    const Window& window = windows[lane];
    if (address - window.first < window.starts[std::countr_zero(Bytes)]) {
      ++uncached_accesses;
      return host_pointer(address, window.to_host);
    }
    const LineTable::Entry* entry = data.find<Bytes>(lane, address);
    return entry != nullptr ? host_pointer(address, entry->to_host) : nullptr;
  }

  // As translated code does when the front of a slot misses.
  std::byte* find_second(unsigned lane, Address address, unsigned bytes);
  bool holds_second(Address pc, Privilege privilege);
  // Takes back all that is in the log.
  void undo_all();

  void drop_stores(AddressRange range);
  void drop_windows(AddressRange range);
  void drop_all();

  std::array<Window, kLanes> windows;
  uint64_t uncached_accesses = 0;  // So that cache hits can be derived from the count of all accesses.
  uintptr_t first_ram = 0;         // The `to_host` of the first entry in `data`. See BlockRules::has_one_ram.
  UndoLog undo;
  std::array<SharedWindow, kLanes> shared_windows;  // Only translated code looks here.
  CodeTable code;
  LineTable data;
};

}  // namespace weir::iss
