// Which regions a hart knows, and what makes it forget them or its entries for them.
#include <utility>

#include "iss/memory_unit.hpp"
#include "iss/shared_memory.hpp"

namespace weir::iss {

const Region* MemoryUnit::region_at(Address address, AccessKind access) {
  for (const Region& region : regions_) {
    if (region.range.contains(address)) return &region;
  }
  const std::optional<Region> found = environment_.find_region(address, access);
  if (!found) return nullptr;
  grant(*found);
  return &regions_.back();
}

const MemoryUnit::Reach* MemoryUnit::find_reach(AccessKind access, AddressRange bytes) {
  const Region* region = region_at(bytes.first, access);
  if (region == nullptr) return nullptr;
  const Privilege privilege = rights_for(access).privilege;
  const Pmp::Verdict verdict = pmp_.check(bytes.first, privilege);
  Reach reach{*region};
  reach.range = reach.range & verdict.range;
  if (!paging_) reach.range = reach.range & AddressRange{0, isa_.wrap(~Address{0})};
  reach.permissions &= verdict.permissions;
  if (!reach.allows(access, bytes)) return nullptr;

  Reaches& known = reaches_[is_user(privilege)];
  Reach& kept = access == AccessKind::fetch ? known.code : reach.ram != nullptr ? known.ram : known.uncached;
  kept = reach;
  return &kept;
}

std::byte* MemoryUnit::find_unseen(AccessKind access, AddressRange bytes) {
  if (paging_) {
    if (page_of(bytes.first) != page_of(bytes.last) || !look_up(access, bytes.first)) return nullptr;
    bytes.last -= to_virtual_;
  }
  const auto region = std::ranges::find_if(regions_, [&](const Region& known) { return known.range.contains(bytes); });
  if (region == regions_.end()) return nullptr;
  const Pmp::Verdict verdict = pmp_.check(bytes.first, data_privilege());
  const AddressRange range = access == AccessKind::store ? unwatched(*region, bytes.first) : region->range;
  const bool is_allowed = (region->permissions & verdict.permissions & permission(access)) != 0;
  return is_allowed && (range & verdict.range).contains(bytes) ? host_pointer(bytes.first, region->to_host) : nullptr;
}

void MemoryUnit::grant(const Region& region) {
  // A target may grant ever more small ranges and revoke none. Forgetting one only means asking again.
  constexpr size_t kMostRegions = 32;
  std::erase_if(regions_, [&](const Region& old) { return region.range.contains(old.range); });
  if (regions_.size() >= kMostRegions) {
    const auto oldest = std::find_if(regions_.begin(), regions_.end(), [](const Region& old) { return !old.ram; });
    if (oldest != regions_.end()) regions_.erase(oldest);
  }
  regions_.push_back(region);
  has_volatile_region_ |= region.is_volatile;
  if (region.ram != nullptr)
    regions_.back().user =
        region.ram->join(*this, data_rule_.is_free ? SharedWindow::kLineShift : data_rule_.line_shift);
}

bool MemoryUnit::revoke(AddressRange range) {
  bool had_ram = false;
  std::erase_if(regions_, [&](const Region& region) {
    if (!region.range.overlaps(range)) return false;
    had_ram |= region.ram != nullptr;
    return true;
  });
  for (Reaches& known : reaches_) {
    if (known.uncached.range.overlaps(range)) known.uncached = {};
    if (known.code.range.overlaps(range)) known.code = {};
  }
  state_.tables.drop_windows(range);

  const bool had_code = had_ram || uncached_code_.overlaps(range);
  if (had_code) protection_changed();
  return had_code;
}

void MemoryUnit::protection_changed() {
  reaches_ = {};
  plain_ram_ = {};
  state_.tables.drop_all();
}

void MemoryUnit::adapt(BlockRules& rules) {
  if (table_.levels != 0 && !paging_) start_paging();
  const SkipRule before = data_rule_;
  if (data_rule_.is_free && is_sharing_) data_rule_.line_shift = SharedWindow::kLineShift;
  if (data_rule_.is_free && (is_sharing_ || paging_)) data_rule_.keeps_second = true;
  if (paging_) data_rule_.spread = 0;
  if (paging_ && std::exchange(fetch_rule_.spread, 0) != 0)
    state_.tables.code.reshape(fetch_rule_, paging_->mixes_sets, paging_->code_sources, timing_);
  if (data_rule_ != before) state_.tables.data.reshape(data_rule_, timing_);
  const auto set_bits = [](SkipRule rule) { return (Address{std::max(rule.sets, 1U)} << rule.line_shift) - 1; };
  if (paging_ && !paging_->mixes_sets)
    unmixed_set_bits_ = set_bits(data_rule_) | (fetch_rule_.is_free ? 0 : set_bits(fetch_rule_));
  rules.fetch = fetch_rule_;
  rules.data = data_rule_;
  rules.is_paged = is_paging();
  rules.mixes_sets = paging_ && paging_->mixes_sets && !(fetch_rule_.is_free && data_rule_.is_free);
  rules.has_one_ram = rams_ != Rams::several && !paging_;
  using enum BlockRules::Table;
  rules.likeliest = !data_rule_.is_free || paging_ ? lines : is_sharing_ ? shared_windows : windows;
  wants_new_rules_ = false;
}

void MemoryUnit::watch_stores(AddressRange range) {
  watches_.push_back(range);
  protection_changed();
}

// ---- Other users of the same RAM

void MemoryUnit::drop_reservation() {
  if (reservation_ && reservation_->ram != nullptr) reservation_->ram->release(*this);
  forget_reservation();
}

void MemoryUnit::forget_reservation() {
  reservation_.reset();
  state_.reservation = {.is_allowed = !is_sharing_};
}

void MemoryUnit::lose_reservation(Picos when) {
  forget_reservation();
  environment_.reservation_lost(when);
}

void MemoryUnit::start_sharing() {
  environment_.fall_back();
  protection_changed();
  state_.reservation.is_allowed = false;
  if (!std::exchange(is_sharing_, true) && data_rule_.is_free) wants_new_rules_ = true;
}

// Where memory costs nothing, entries come and go while the hart is ahead.
bool MemoryUnit::may_have_used(AddressRange guest, AccessKind access) const {
  return state_.tables.undo.is_on() && (data_rule_.is_free || state_.tables.data.conflicts_with(guest, access));
}

void MemoryUnit::expect(AddressRange host, AccessKind access) {
  if (!state_.tables.undo.is_on()) return;
  for (const Region& region : regions_) {
    const AddressRange guest = region.guest_range(host);
    if (!guest.empty() && may_have_used(guest, access)) return environment_.fall_back();
  }
}

void MemoryUnit::give_up_lines(AddressRange guest, AccessKind access) {
  if (may_have_used(guest, access)) environment_.fall_back();
  access == AccessKind::store ? state_.tables.data.drop_physical(guest) : state_.tables.drop_stores(guest);
}

void MemoryUnit::give_up(AddressRange host, AccessKind access) {
  for (const Region& region : regions_) {
    const AddressRange guest = region.guest_range(host);
    if (!guest.empty()) give_up_lines(guest, access);
  }
}

void MemoryUnit::withhold(AddressRange host) {
  give_up(host, AccessKind::load);
  for (const Privilege privilege : {Privilege::machine, Privilege::user}) {
    const unsigned lane = lane_of(privilege, AccessKind::store);
    plain_ram_[lane] = {};
    state_.tables.shared_windows[lane] = {};
  }
}

void MemoryUnit::invalidate(AddressRange host) {
  if (data_rule_.is_free) return;
  for (const Region& region : regions_) {
    const AddressRange guest = region.guest_range(host);
    if (guest.empty()) continue;
    timing_.invalidate(guest);
    state_.tables.data.drop_physical(guest);
  }
}

}  // namespace weir::iss
