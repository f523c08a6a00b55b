// The usual miss, which concerns the timing model alone. Within a slice, and unless the hart is ahead, every step is
// in order, so it need not be reached. A `Model` stands for the MemoryTiming: its own models inline their code here.
#pragma once

#include "iss/memory_unit.hpp"
#include "iss/shared_memory.hpp"

namespace weir::iss {

template <class Model>
Refills MemoryUnit::refills_with(bool is_paged) {
  using enum AccessKind;
  if (is_paged) return {refill_as<Model, load, true>, refill_as<Model, store, true>, refill_as<Model, fetch, true>};
  return {refill_as<Model, load, false>, refill_as<Model, store, false>, refill_as<Model, fetch, false>};
}

// Unless it is called hot, GCC takes a miss in the last level to be rare, and optimises that for size.
template <class Model, AccessKind Access, bool IsPaged>
[[gnu::flatten, gnu::hot]] std::byte* MemoryUnit::refill_as(MemoryUnit& unit, Address address, Miss miss) noexcept {
  try {
    if constexpr (Access == AccessKind::fetch)
      return unit.refill_code<Model, IsPaged>(address, miss);
    else
      return unit.refill_data<Model, IsPaged>(Access, address, miss);
  } catch (...) {
    unit.state_.fail();
    return nullptr;
  }
}

template <class Model, bool IsPaged>
std::byte* MemoryUnit::refill_data(AccessKind access, Address address, Miss miss) {
  constexpr bool kMayBeFree = std::is_reference_v<Model>;
  if (!miss.is_aligned(address)) [[unlikely]]
    return refill_misaligned(access, address, miss);
  if (is_out_of_order(miss) || (kMayBeFree && data_rule_.is_free)) [[unlikely]]
    return kMayBeFree || pretends_ ? refill_for_free(access, address, miss) : nullptr;
  const PlainRam* const ram = plain_ram_for<IsPaged>(access, address, miss);
  if (ram == nullptr || ram->shared != nullptr) [[unlikely]]
    return nullptr;
  std::byte* const host = fill<Model, IsPaged>(*ram, access, address, miss);
  if (state_.meter.in_slice() || miss.is_reached()) [[likely]]
    return host;
  LineTable& table = state_.tables.data;
  return hold_back(host, table.slots[table.slot_of(address)].front.tags);
}

template <class Model, bool IsPaged>
std::byte* MemoryUnit::fill(const PlainRam& ram, AccessKind access, Address address, Miss miss) {
  Model model(timing_);
  State& state = state_;
  const Address physical = IsPaged ? address - to_virtual_ : address;
  const uintptr_t to_host = ram.to_host + physical - address;
  __builtin_prefetch(host_pointer(address, to_host));
  if (IsPaged) charge_translation(model, access, address, state.meter.cycles() + miss.cycle());
  // The entry is filled first, so that little has to survive the model's work.
  LineTable& table = state.tables.data;
  LineTable::Slot& slot =
      table.slots[IsPaged ? table.colours.learn(table.shape, address, physical) : table.shape.slot_of(address)];
  LineTable::report_order(slot, access, model);
  LineTable::Entry& entry = table.promote(slot, physical);
  admit<IsPaged>(entry, miss.lane(access), access == AccessKind::store, to_host);
  if (!charge_for(model, access, physical, ram.to_host, miss).settled)
    entry.tags[miss.lane(AccessKind::load)] = LineTable::kNoLine;
  return host_pointer(address, to_host);
}

template <class Model, bool IsPaged>
std::byte* MemoryUnit::refill_code(Address address, Miss miss) {
  if (is_out_of_order(miss)) return nullptr;
  Address physical = address;
  if (IsPaged && (!look_up_code(physical) || moves_to_other_set())) return nullptr;
  const Reach& reach = reaches_[is_user(state_.privilege)].code;
  const AddressRange code = AddressRange::of(physical, miss.bytes());
  if (reach.ram == nullptr || (is_sharing_ && reach.ram->is_shared()) || !reach.allows(AccessKind::fetch, code))
    return nullptr;
  Model model(timing_);
  if (IsPaged) charge_translation(model, AccessKind::fetch, address, state_.meter.cycles() + miss.cycle());
  charge_for_code(model, reach, address, code, state_.meter.cycles() + miss.cycle());
  std::byte* const host = host_pointer(physical, reach.to_host);
  CodeTable& table = state_.tables.code;
  return state_.meter.in_slice() || miss.is_reached() ? host
                                                      : hold_back(host, {&table.front[table.slot_of(address)], 1});
}

}  // namespace weir::iss
