#include "iss/fast_tables.hpp"

namespace weir::iss {
namespace {

// Looks at each slot once at most, however large the range is.
void for_entries_in(LineTable& table, AddressRange range, auto visit) {
  const LineTable::Shape& shape = table.shape;
  const Address first = shape.line_of(range.first);
  const Address more_slots = std::min<Address>((range.last - first) >> shape.shift, shape.slot_mask);
  for (Address i = 0; i <= more_slots; ++i) {
    LineTable::Slot& slot = table.slots[(shape.slot_of(first) + i) & shape.slot_mask];
    if (slot.front.line - first <= range.last - first) visit(slot.front);
    if (slot.second.line - first <= range.last - first) visit(slot.second);
  }
}

constexpr std::array kStoreLanes{lane_of(Privilege::machine, AccessKind::store),
                                 lane_of(Privilege::user, AccessKind::store)};

}  // namespace

LineTable::LineTable(SkipRule rule) : shape(rule) {
  Entry vacant{.tags = {}, .line = kNoLine, .to_host = 0};
  vacant.close();
  std::fill_n(slots.begin(), shape.slot_mask + 1, Slot{vacant, vacant, kNoLine});
}

// The entries keep their lines, because their order may be news to the model.
void LineTable::drop(AddressRange range) {
  for_entries_in(*this, range, [](Entry& entry) { entry.close(); });
}

void LineTable::drop_stores(AddressRange range) {
  for_entries_in(*this, range, [](Entry& entry) {
    for (const unsigned lane : kStoreLanes) entry.tags[lane] = kNoLine;
  });
}

void Window::open(AddressRange range, uintptr_t offset) {
  const uint64_t bytes = range.empty() ? 0 : range.last - range.first + 1;
  first = range.first;
  to_host = offset;
  for (unsigned i = 0; i < starts.size(); ++i) starts[i] = bytes - std::min<uint64_t>(bytes, (1U << i) - 1);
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
  code.drop(AddressRange::everything());
  data.drop(AddressRange::everything());
}

}  // namespace weir::iss
