#include "iss/memory_unit.hpp"

#include <bit>
#include <cstring>
#include <utility>

#include "iss/refill.hpp"

namespace weir::iss {
namespace {

static_assert(std::endian::native == std::endian::little, "guest values are copied byte for byte");

std::span<std::byte> low_bytes(uint64_t& value, unsigned count) {
  return {reinterpret_cast<std::byte*>(&value), count};
}

}  // namespace

MemoryUnit::MemoryUnit(State& state, const Isa& isa, const Pmp& pmp, MemoryTiming& timing, Environment& environment,
                       unsigned miss_window)
    : state_(state),
      isa_(isa),
      pmp_(pmp),
      timing_(timing),
      environment_(environment),
      fetch_rule_(timing.fetch_rule()),
      data_rule_(timing.data_rule()),
      misaligned_cycles_(timing.misaligned_cycles()),
      window_(miss_window, isa.xlen()) {
  state.memory = this;
  choose_refills();
}

void MemoryUnit::choose_refills() {
  state_.refills = timing_.refills(is_paging(), window_.exists());
  if (state_.refills.front() == nullptr) state_.refills = refills_with<MemoryTiming&>(is_paging());
}

// ---- Instructions

Completion MemoryUnit::load(Address address, unsigned bytes, uint64_t& value) {
  value = 0;
  return retire(access_virtual(AccessKind::load, address, low_bytes(value, bytes)));
}

Completion MemoryUnit::store(Address address, unsigned bytes, uint64_t value) {
  return retire(access_virtual(AccessKind::store, address, low_bytes(value, bytes)));
}

Completion MemoryUnit::load_reserved(Address address, unsigned bytes, uint64_t& value) {
  drop_reservation();
  const Completion completion = load(address, bytes, value);
  if (completion == Completion::done) reserve(AddressRange::of(address - to_virtual_, bytes), value);
  return completion;
}

void MemoryUnit::reserve(AddressRange bytes, uint64_t value) {
  const Reach* reach = reach_for(AccessKind::load, bytes);
  SharedMemory* ram = reach != nullptr ? reach->ram : nullptr;
  reservation_ = {bytes, value, ram, reach == nullptr || ram != nullptr};
  state_.reservation = {.is_allowed = false};
  if (ram != nullptr) ram->reserve(*this, bytes.first + reach->to_host);
}

// Its load hit, so its page is known.
void MemoryUnit::reserve_again() {
  LightReservation light = state_.reservation;
  if (paging_) look_up(AccessKind::load, light.address);
  reserve(AddressRange::of(light.address, light.bytes), light.value);
}

Completion MemoryUnit::store_conditional(Address address, unsigned bytes, uint64_t value, bool& stored) {
  if (const Completion found = translate(AccessKind::store, address); found != Completion::done) return found;
  const AddressRange range = AddressRange::of(address, bytes);
  if (!may_store(range)) return Completion::fault;
  stored = reservation_ && reservation_->bytes.first == address && reservation_->bytes.last == range.last;

  Completion completion = Completion::done;
  const bool compares = stored && reservation_->ram == nullptr;  // Outside RAM, only the value shows a write.
  if (compares) {
    const uint64_t expected = reservation_->value;
    uint64_t found = 0;
    completion = transfer(AccessKind::load, address, low_bytes(found, bytes));
    if (completion == Completion::early) return completion;
    stored = completion == Completion::done && found == expected;
  }
  if (stored) completion = transfer(AccessKind::store, address, low_bytes(value, bytes), compares);
  drop_reservation();
  return retire(completion);
}

Completion MemoryUnit::modify(Address address, unsigned bytes, Combine combine, uint64_t operand, uint64_t& old_value) {
  if (const Completion found = translate(AccessKind::store, address); found != Completion::done) return found;
  if (!may_store(AddressRange::of(address, bytes))) return Completion::fault;
  old_value = 0;
  const Completion completion = transfer(AccessKind::load, address, low_bytes(old_value, bytes));
  if (completion != Completion::done) return completion;
  uint64_t new_value = combine(old_value, operand);
  return retire(transfer(AccessKind::store, address, low_bytes(new_value, bytes), true));
}

std::byte* MemoryUnit::refill_for_free(AccessKind access, Address address, Miss miss) {
  if (pretends_) return find_unseen(access, AddressRange::of(address, miss.bytes()));
  const PlainRam* ram = data_rule_.is_free ? plain_ram_for(access, address, miss) : nullptr;
  if (ram == nullptr) return nullptr;
  const uintptr_t to_host = ram->to_host - to_virtual_;
  if (ram->shared != nullptr && !ram->shared->claim_if_free(ram->user, host_line(address, to_host), access))
    return nullptr;
  LineTable& table = state_.tables.data;
  admit<true>(table.promote(table.slots[table.shape.slot_of(address)], address - to_virtual_), miss.lane(access), true,
              to_host);
  return host_pointer(address, to_host);
}

// Only if its block can go on afterwards.
std::byte* MemoryUnit::refill_misaligned(AccessKind access, Address address, Miss miss) {
  if (pretends_) return refill_for_free(access, address, miss);
  const Meter& meter = state_.meter;
  const bool has_time = meter.in_slice() && meter.cycles() + misaligned_cycles_ < meter.deadline;
  return has_time && !miss.is_reached() ? find_misaligned(access, address, miss) : nullptr;
}

std::byte* MemoryUnit::find_misaligned(AccessKind access, Address address, Miss miss) {
  FastTables& tables = state_.tables;
  const Address last = address + miss.bytes() - 1;
  if (page_of(address) != page_of(last)) return nullptr;

  const auto find_byte = [&](Address byte) {
    if (const LineTable::Entry* entry = tables.data.find<1>(miss.lane(access), byte))
      return host_pointer(byte, entry->to_host);
    std::byte* const host = tables.find_second(miss.lane(access), byte, 1);
    return host != nullptr ? host : refill_for_free(access, byte, miss.of_one_byte());
  };
  std::byte* const host = find_byte(address);
  if (host == nullptr) return nullptr;
  if (tables.data.shape.line_of(last) > address) {
    if (find_byte(last) != host + miss.bytes() - 1) return nullptr;
    --tables.uncached_accesses;  // The cache counts it as two accesses.
  }
  state_.meter.spend(Activity::busy, misaligned_cycles_);
  return host;
}

std::byte* MemoryUnit::refill_in_order(AccessKind access, Address address, Miss miss) {
  if (!is_sharing_) return refill(access, address, miss.reached());
  const PlainRam* found = plain_ram_for(access, address, miss);
  if (found == nullptr) return nullptr;
  const PlainRam ram = *found;
  if (ram.shared != nullptr) ram.shared->claim(ram.user, host_line(address, ram.to_host - to_virtual_), access);
  return fill<MemoryTiming&, true>(ram, access, address, miss);
}

// The entry is closed meanwhile, so that the step comes to its slow path again.
std::byte* MemoryUnit::hold_back(std::byte* host, std::span<Address> tags) {
  held_back_ = {host, tags};
  std::ranges::copy(tags, held_back_.open_tags.begin());
  std::ranges::fill(tags, LineTable::kNoLine);
  return nullptr;
}

std::byte* MemoryUnit::take_held_back() {
  if (held_back_.host != nullptr)
    std::copy_n(held_back_.open_tags.begin(), held_back_.tags.size(), held_back_.tags.begin());
  return std::exchange(held_back_.host, nullptr);
}

// A hint starts no walk of the page table.
void MemoryUnit::prefetch(Address address) {
  if (paging_ && !look_up(AccessKind::load, address)) return;
  const Reach* reach = reach_for(AccessKind::load, AddressRange::of(address, 1));
  if (reach == nullptr || reach->ram == nullptr) return;
  state_.tables.data.claim(address + to_virtual_, address, AccessKind::prefetch, timing_);
  state_.meter.spend(Activity::cache_stall,
                     timing_.access(AccessKind::prefetch, address, 1, state_.now(), state_.tables).stall);
}

Completion MemoryUnit::retire(Completion completion) {
  if (completion == Completion::done) ++instructions_seen_;
  return completion;
}

uint64_t MemoryUnit::cached_accesses() const {
  const uint64_t all = state_.meter.accesses() + accesses_in(state_.unbilled());
  return all - state_.tables.uncached_accesses - instructions_seen_ + cached_accesses_seen_;
}

// ---- Moving data

Completion MemoryUnit::access_virtual(AccessKind access, Address address, std::span<std::byte> data) {
  if (paging_ && page_of(address) != page_of(address + data.size() - 1))
    return transfer_across_pages(access, address, data);
  const Completion found = translate(access, address);
  return found == Completion::done ? transfer(access, address, data) : found;
}

// From here on, addresses are physical.
Completion MemoryUnit::transfer(AccessKind access, Address address, std::span<std::byte> data, bool locked) {
  // One test for both: its size is a power of two, and its address a multiple of that.
  if (((address | data.size()) & (data.size() - 1)) != 0) return transfer_misaligned(access, address, data, locked);
  return transfer_piece(access, address, data, locked);
}

// Memory takes it a line at a time. Devices, and the edges of regions, get naturally aligned pieces.
Completion MemoryUnit::transfer_misaligned(AccessKind access, Address address, std::span<std::byte> data, bool locked) {
  const Reach* whole = reach_for(access, AddressRange::of(address, data.size()));
  const bool in_memory = whole != nullptr;
  if (in_memory && whole->ram != nullptr) state_.meter.spend(Activity::busy, misaligned_cycles_);

  const Address line = state_.tables.data.shape.line_bytes();
  for (bool has_begun = locked; !data.empty(); has_begun = true) {
    const size_t bytes = in_memory ? std::min<size_t>(data.size(), line - (address & (line - 1)))
                                   : size_t{1} << std::countr_zero(address | std::bit_floor(data.size()));
    const Completion completion = transfer_piece(access, address, data.first(bytes), has_begun);
    if (completion != Completion::done) return completion;
    address = paging_ ? address + bytes : isa_.wrap(address + bytes);
    data = data.subspan(bytes);
  }
  return Completion::done;
}

Completion MemoryUnit::transfer_piece(AccessKind access, Address address, std::span<std::byte> data, bool locked) {
  const AddressRange bytes = AddressRange::of(address, data.size());
  const Reach* reach = reach_for(access, bytes);
  if (reach == nullptr) {
    if (!permitted(access, bytes)) return Completion::fault;
    fault_address_ = address;
    return environment_.access_device(access, address, data, locked);
  }
  // Atomic operations always come here. An open window on untimed RAM says that there is nothing more to do for them.
  const Window& window = state_.tables.windows[lane_of(state_.privilege, access)];
  if (reach->ram != nullptr && data_rule_.is_free && window.covers(address, data.size())) {
    std::byte* host = host_pointer(address, reach->to_host);
    access == AccessKind::load ? std::memcpy(data.data(), host, data.size())
                               : std::memcpy(host, data.data(), data.size());
    ++cached_accesses_seen_;
  } else if (access == AccessKind::load) {
    load_from(*reach, address, data);
  } else {
    store_to(*reach, address, data);
  }
  return Completion::done;
}

void MemoryUnit::claim(const Reach& reach, AccessKind access, Address address) {
  if (reach.ram != nullptr && reach.ram->is_shared())
    reach.ram->claim(reach.user, host_line(address, reach.to_host) & reach.host_range(reach.range), access);
}

void MemoryUnit::load_from(const Reach& reach, Address address, std::span<std::byte> data) {
  claim(reach, AccessKind::load, address);
  std::memcpy(data.data(), host_pointer(address, reach.to_host), data.size());
  charge_and_admit(reach, AccessKind::load, AddressRange::of(address, data.size()), reach.range);
}

void MemoryUnit::store_to(const Reach& reach, Address address, std::span<const std::byte> data) {
  const AddressRange bytes = AddressRange::of(address, data.size());
  claim(reach, AccessKind::store, address);
  std::memcpy(host_pointer(address, reach.to_host), data.data(), data.size());

  if (reach.ram != nullptr && reach.ram->has_reservations())
    reach.ram->break_reservations(this, reach.host_range(bytes), environment_.local_time());
  charge_and_admit(reach, AccessKind::store, bytes, unwatched(reach, address));
  if (std::ranges::any_of(watches_, [&](AddressRange watch) { return watch.overlaps(bytes); }))
    environment_.watched_store(bytes);
}

// The part of a region around `keep` in which no watch or reservation waits for this hart's stores.
AddressRange MemoryUnit::unwatched(const Region& region, Address keep) const {
  AddressRange range = region.range;
  if (region.ram != nullptr && region.ram->has_reservations()) {
    AddressRange host = region.host_range(range);
    region.ram->avoid_reservations(*this, host, keep + region.to_host);
    range = region.guest_range(host);
  }
  for (const AddressRange watch : watches_) range.avoid(watch, keep);
  return range;
}

// Later accesses of this kind may skip the slow path if they fall within `unseen`, as far as timing allows.
void MemoryUnit::charge_and_admit(const Reach& reach, AccessKind access, AddressRange bytes, AddressRange unseen) {
  FastTables& tables = state_.tables;
  const unsigned lane = lane_of(state_.privilege, access);
  if (borrows_rights()) unseen = {};

  if (reach.is_contended) {
    const Cycles stall = timing_.access_uncached(access, bytes.first, bytes.last - bytes.first + 1, state_.now());
    return state_.meter.spend(Activity::cache_stall, stall);
  }
  if (reach.ram == nullptr) {
    const Cycles latency = access == AccessKind::load ? reach.read_cycles : reach.write_cycles;
    state_.meter.spend(Activity::cache_stall, latency);
    if (latency == 0 && !paging_) tables.windows[lane].open(unseen, reach.to_host);
    return;
  }

  ++cached_accesses_seen_;
  const Address address = bytes.first + to_virtual_;
  charge_translation(timing_, access, address, state_.now());
  LineTable::Entry& entry = tables.data.claim(address, bytes.first, access, timing_);
  Charge charge;
  const bool is_shared = reach.ram->is_shared();
  if (data_rule_.is_free) {
    if (!is_shared && !paging_) tables.windows[lane].open(unseen, reach.to_host);
  } else {
    charge = charge_for(timing_, access, bytes.first, reach.to_host,
                        {*state_.current, state_.privilege, static_cast<unsigned>(bytes.last - bytes.first + 1)});
  }

  const LineTable::Shape shape = tables.data.shape;
  if (wants_new_rules_ || !unseen.contains(AddressRange::of(entry.line, shape.line_bytes()))) return;
  if (rams_ == Rams::none) {
    rams_ = Rams::one;
    tables.first_ram = reach.to_host;
  } else if (reach.to_host != tables.first_ram && rams_ != Rams::several) {
    rams_ = Rams::several;
    wants_new_rules_ = true;
    return;
  }
  note_user_page(address);
  admit<true>(entry, lane, charge.settled, reach.to_host - to_virtual_);
  if (data_rule_.is_free && !is_shared && !paging_) return;
  const Address first = shape.line_of(unseen.first + shape.line_bytes() - 1);
  const uint64_t length = shape.line_of(unseen.last + 1) - first;
  plain_ram_[lane] = {first, length, reach.to_host, is_shared ? reach.ram : nullptr, reach.user};
  if (!data_rule_.is_free || paging_) return;
  if (const auto* users = reach.ram->users_from(first + reach.to_host, SharedWindow::kLineShift))
    tables.shared_windows[lane] = {first, length, reach.to_host, users, reach.user};
}

// ---- Code

bool MemoryUnit::fetch(AddressRange virtual_code) {
  Address physical = virtual_code.first;
  if (translate(AccessKind::fetch, physical) != Completion::done) return false;
  const AddressRange code{physical, virtual_code.last - to_virtual_};
  const Reach* reach = reach_for(AccessKind::fetch, code);
  if (reach == nullptr) {
    // One instruction may have a half on each side of a boundary.
    fault_address_ = code.first;
    return code.last - code.first == 3 && fetch(AddressRange::of(virtual_code.first, 2)) &&
           fetch(AddressRange::of(virtual_code.first + 2, 2));
  }
  if (reach->ram != nullptr) charge_translation(timing_, AccessKind::fetch, virtual_code.first, state_.now());
  charge_for_code(timing_, *reach, virtual_code.first, code, state_.now());
  return true;
}

std::span<const std::byte> MemoryUnit::code_at(Address pc) {
  if (!paging_) return physical_code_at(pc, 0, std::min<Address>(Block::kMostBytes - 1, isa_.wrap(~pc)) + 1);
  Address physical = pc;
  if (walk(AccessKind::fetch, physical) != Completion::done) return {};
  const auto code = physical_code_at(physical, 0, std::min(Block::kMostBytes, page_of(pc) + kPageBytes - pc));
  Address rest = isa_.wrap(pc + 2);
  if (code.size() != 2 || whole_instruction(code) != 0 || page_of(rest) != rest) return code;
  return walk(AccessKind::fetch, rest) == Completion::done ? physical_code_at(rest, 2, 4) : code;
}

// Adds to the bytes that have been `found`, until there are `most`.
std::span<const std::byte> MemoryUnit::physical_code_at(Address physical, size_t found, size_t most) {
  while (found < most) {
    const Region* region = region_at(physical, AccessKind::fetch);
    if (region == nullptr || (region->permissions & permission(AccessKind::fetch)) == 0) break;
    const size_t bytes = std::min<Address>(most - found - 1, region->range.last - physical) + 1;
    if (region->ram == nullptr) uncached_code_.include(AddressRange::of(physical, bytes));
    if (region->ram != nullptr && is_sharing_)
      region->ram->expect(region->host_range(AddressRange::of(physical, bytes)), AccessKind::fetch);
    const std::byte* host = host_pointer(physical, region->to_host);
    if (bytes == Block::kMostBytes) return {host, bytes};
    std::memcpy(&joined_code_[found], host, bytes);
    found += bytes;
    physical += bytes;
  }
  return {joined_code_.data(), found};
}

// ---- Rights

bool MemoryUnit::permitted(AccessKind access, AddressRange bytes) {
  fault_address_ = bytes.first;
  Pmp::Verdict& verdict = reaches_[is_user(data_privilege())].device;
  if (!verdict.range.contains(bytes.first)) verdict = pmp_.check(bytes.first, data_privilege());
  return (verdict.permissions & permission(access)) != 0 && verdict.range.contains(bytes);
}

// Searches PMP only outside the RAM that was used last.
bool MemoryUnit::may_store(AddressRange bytes) {
  return reaches_[is_user(data_privilege())].ram.allows(AccessKind::store, bytes) ||
         permitted(AccessKind::store, bytes);
}

const MemoryUnit::Reach* MemoryUnit::reach_for(AccessKind access, AddressRange bytes) {
  const Reach* reach = recall_reach(access, bytes);
  if (!moves_to_other_set() || reach == nullptr || (reach->ram == nullptr && access != AccessKind::fetch)) return reach;
  mix_sets();
  return find_reach(access, bytes);
}

const MemoryUnit::Reach* MemoryUnit::recall_reach(AccessKind access, AddressRange bytes) {
  if (access == AccessKind::fetch) {
    const Reach& code = reaches_[is_user(state_.privilege)].code;
    return code.allows(access, bytes) ? &code : find_reach(access, bytes);
  }
  const Reaches& known = reaches_[is_user(data_privilege())];
  if (known.ram.allows(access, bytes)) return &known.ram;
  return known.uncached.allows(access, bytes) ? &known.uncached : find_reach(access, bytes);
}

}  // namespace weir::iss
