#include "iss/fast_tables.hpp"

namespace weir::iss {
namespace {

// Visits each slot that can hold a line of `range`, once however large the range is.
template <typename Visit>
void for_slots_of(AddressRange range, FastTables::Shape shape, Visit visit) {
  const Address more = std::min<Address>((range.last >> shape.shift) - (range.first >> shape.shift), shape.slot_mask);
  for (Address i = 0; i <= more; ++i) visit((shape.slot_of(range.first) + i) & shape.slot_mask);
}

}  // namespace

void FastTables::Window::open(AddressRange range, uintptr_t offset) {
  const uint64_t bytes = range.empty() ? 0 : range.last - range.first + 1;
  first = range.first;
  to_host = offset;
  for (unsigned i = 0; i < starts.size(); ++i) starts[i] = bytes - std::min<uint64_t>(bytes, (1U << i) - 1);
}

FastTables::FetchSlot& FastTables::claim_fetch(Address address) {
  FetchSlot& slot = fetch[fetch_shape.slot_of(address)];
  for (Address& line : slot) {
    if (line != address >> fetch_shape.shift) line = kNoLine;
  }
  return slot;
}

void FastTables::drop_data_lines(AddressRange range) {
  const AddressRange lines{data_shape.line_of(range.first), range.last};
  for_slots_of(range, data_shape, [&](unsigned slot) {
    if (lines.contains(data[slot].line)) data[slot] = {};
  });
}

void FastTables::drop_stores(AddressRange range) {
  const AddressRange lines{data_shape.line_of(range.first), range.last};
  for (const Privilege privilege : {Privilege::machine, Privilege::user}) {
    const unsigned stores = lane(privilege, AccessKind::store);
    if (windows[stores].range().overlaps(range)) windows[stores] = {};
    for_slots_of(range, data_shape, [&](unsigned slot) {
      if (lines.contains(data[slot].line)) data[slot].tags[stores] = kNoLine;
    });
  }
}

void FastTables::drop_windows(AddressRange range) {
  for (Window& window : windows) {
    if (window.range().overlaps(range)) window = {};
  }
}

void FastTables::drop_fetch(AddressRange range) {
  const AddressRange lines{range.first >> fetch_shape.shift, range.last >> fetch_shape.shift};
  for_slots_of(range, fetch_shape, [&](unsigned slot) {
    for (Address& line : fetch[slot]) {
      if (lines.contains(line)) line = kNoLine;
    }
  });
}

void FastTables::drop_all() {
  windows = {};
  std::fill_n(data.begin(), data_shape.slot_mask + 1, DataSlot{});
  std::fill_n(fetch.begin(), fetch_shape.slot_mask + 1, FetchSlot{kNoLine, kNoLine});
}

}  // namespace weir::iss
