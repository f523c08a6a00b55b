#include "iss/fast_tables.hpp"

#include <utility>

namespace weir::iss {
namespace {

void for_entries_in(LineTable& table, AddressRange range, auto visit) {
  const Address first = table.shape.line_of(range.first);
  const auto visit_slot = [&](unsigned index) {
    LineTable::Slot& slot = table.slots[index];
    if (slot.front.line - first <= range.last - first) visit(slot.front);
    if (slot.second.line - first <= range.last - first) visit(slot.second);
  };
  const bool goes_by_virtual = table.mixes_sets && table.shape.colour_bits == 0;
  goes_by_virtual ? table.shape.for_slots_of_any_colour(range, visit_slot)
                  : table.shape.for_slots_of(range, visit_slot);
}

// Gives a function of a slot's index.
auto closing_virtual(LineTable& table, AddressRange range) {
  return [&table, first = table.shape.line_of(range.first), last = range.last](unsigned index) {
    for (LineTable::Entry* entry : {&table.slots[index].front, &table.slots[index].second}) {
      if (entry->virtual_line() - first <= last - first) entry->close();
    }
  };
}

constexpr std::array kStoreLanes{lane_of(Privilege::machine, AccessKind::store),
                                 lane_of(Privilege::user, AccessKind::store)};

}  // namespace

void LineTable::clear() {
  Entry vacant{.tags = {}, .line = kNoLine, .to_host = 0};
  vacant.close();
  std::fill_n(slots.begin(), shape.slot_mask + 1, Slot{vacant, kNoLine, vacant});
}

bool LineTable::conflicts_with(AddressRange range, AccessKind access) {
  bool conflicts = false;
  for_entries_in(*this, range, [&](const Entry& entry) {
    for (unsigned lane = 0; lane < kLanes; ++lane)
      conflicts |= entry.tags[lane] != kNoLine && (access == AccessKind::store || is_store_lane(lane));
  });
  return conflicts;
}

// The entries keep their lines, because their order may be news to the model.
void LineTable::drop_physical(AddressRange range) {
  for_entries_in(*this, range, [](Entry& entry) { entry.close(); });
}

void LineTable::drop(AddressRange range) {
  if (!is_paged) return drop_physical(range);
  if (shape.colour_bits == 0) return drop(range, 0);
  shape.for_slots_of_any_colour(range, closing_virtual(*this, range));
}

void LineTable::drop(AddressRange range, Address to_physical) {
  const Address offset = shape.colour_bits != 0 ? to_physical : 0;
  shape.for_slots_of({range.first + offset, range.last + offset}, closing_virtual(*this, range));
}

void LineTable::reshape(SkipRule rule, MemoryTiming& timing) {
  for (unsigned slot = 0; slot <= shape.slot_mask; ++slot) report_order(slots[slot], AccessKind::load, timing);
  shape = Shape(rule, mixes_sets);
  colours.clear(shape);
  clear();
}

void LineTable::drop_stores(AddressRange range) {
  for_entries_in(*this, range, [](Entry& entry) {
    for (const unsigned lane : kStoreLanes) entry.tags[lane] = kNoLine;
  });
}

void CodeTable::clear() {
  constexpr Entry kVacant = ~Entry{0};
  std::fill_n(front.begin(), shape.slot_mask + 1, kVacant);
  std::fill_n(behind.begin(), shape.slot_mask + 1, Behind{kVacant, kVacant});
}

void CodeTable::reshape(SkipRule rule, bool mixes_sets, std::vector<Sources>& storage, MemoryTiming& timing) {
  for (unsigned slot = 0; slot <= shape.slot_mask; ++slot) {
    if ((front[slot] | kClosed) != behind[slot].last_seen)
      timing.touch(AccessKind::fetch, sources != nullptr ? sources[slot].other : shape.line_of(front[slot]));
  }
  shape = Shape(rule, mixes_sets);
  colours.clear(shape);
  storage.assign(shape.slot_mask + 1, {});
  sources = storage.data();
  clear();
}

void CodeTable::drop(AddressRange range) {
  if (opened.empty()) return;
  if (range.contains(AddressRange{shape.line_of(opened.first), opened.last})) range = std::exchange(opened, {});
  const Address first = shape.line_of(range.first);
  const auto close = [&](unsigned index) {
    for (Entry* entry : {&front[index], &behind[index].second}) {
      if (shape.line_of(*entry) - first <= range.last - first) *entry |= kClosed;
    }
  };
  shape.colour_bits != 0 ? shape.for_slots_of_any_colour(range, close) : shape.for_slots_of(range, close);
}

void Window::open(AddressRange range, uintptr_t offset) {
  const uint64_t bytes = range.empty() ? 0 : range.last - range.first + 1;
  first = range.first;
  to_host = offset;
  for (unsigned i = 0; i < starts.size(); ++i) starts[i] = bytes - std::min<uint64_t>(bytes, (1U << i) - 1);
}

std::byte* FastTables::find_second(unsigned lane, Address address, unsigned bytes) {
  const unsigned index = data.slot_of(address);
  LineTable::Slot& slot = data.slots[index];
  if (slot.second.tags[lane] != data.tag_for(address, bytes)) return nullptr;
  std::swap(slot.front, slot.second);
  undo.note(index * sizeof slot, UndoLog::kDataSwap);
  return host_pointer(address, slot.front.to_host);
}

bool FastTables::holds_second(Address pc, Privilege privilege) {
  const unsigned index = code.slot_of(pc);
  if (code.behind[index].second != CodeTable::entry_for(code.shape.line_of(pc), privilege)) return false;
  std::swap(code.front[index], code.behind[index].second);
  undo.note(index, UndoLog::kCodeSwap);
  return true;
}

void FastTables::undo_all() {
  const std::span<const UndoLog::Entry> entries = undo.entries();
  for (auto entry = entries.rbegin(); entry != entries.rend(); ++entry) {
    if (entry->is_store()) {
      std::memcpy(entry->host(), &entry->old, entry->kind);
    } else if (entry->kind == UndoLog::kCodeSwap) {
      std::swap(code.front[entry->place], code.behind[entry->place].second);
    } else {
      LineTable::Slot& slot = data.slots[entry->place / sizeof(LineTable::Slot)];
      std::swap(slot.front, slot.second);
    }
  }
}

void FastTables::drop_stores(AddressRange range) {
  data.drop_stores(range);
  for (const unsigned lane : kStoreLanes) windows[lane].drop(range);
}

void FastTables::drop_windows(AddressRange range) {
  for (Window& window : windows) window.drop(range);
}

void FastTables::drop_all() {
  windows = {};
  shared_windows = {};
  code.drop(AddressRange::everything());
  data.drop_physical(AddressRange::everything());
}

}  // namespace weir::iss
