#include "check/races.hpp"

#include <algorithm>
#include <bit>

namespace weir::check {
namespace {

// A slot rests for this many threads. More find races that are further apart, and make each clock longer.
constexpr std::size_t kRestingSlots = 32;
constexpr std::size_t kActorsForEachSlot = 64;

// A bit for each byte of that granule which lies in the range.
std::uint64_t bits_within(std::uint64_t granule, std::uint64_t first, std::uint64_t end) {
  return (1U << std::min(end - granule, Races::kGranule)) - (1U << (std::max(first, granule) - granule));
}

}  // namespace

Races::Races(std::uint64_t bytes)
    : bytes_(bytes), table_(reserve_lazy_pages((bytes / kPageBytes + 2) * sizeof(Cell*))) {
  if (!table_) throw std::bad_alloc();
}

Races::~Races() {
  for (const std::uint64_t page : used_pages_) delete[] pages()[page];
}

// ---- Threads

void Races::begin(Clock& clock, std::shared_ptr<const Actor> actor) {
  if (free_slots_.size() < kRestingSlots && slots_.size() < kSlots) {
    free_slots_.push_front(slots_.size());
    slots_.emplace_back();
  }
  if (free_slots_.empty()) return;
  Slot& slot = slots_[clock.slot.emplace(free_slots_.front())];
  free_slots_.pop_front();
  tick(clock);
  clock.start = slot.time;
  if (slot.actors.size() == kActorsForEachSlot) slot.actors.pop_front();
  slot.actors.emplace_back(slot.time, std::move(actor));
}

void Races::end(Clock& clock) {
  if (clock.slot) free_slots_.push_back(*clock.slot);
  clock.slot.reset();
}

void Races::tick(Clock& clock) {
  if (!clock.slot) return;
  const std::uint32_t time = ++slots_[*clock.slot].time;
  clock.stamp = std::uint64_t{*clock.slot} << kSlotShift | std::uint64_t{time % kEra} << kTimeShift;
  if (time % kEra == 0) forget(0, bytes_);  // or old accesses would pass for new ones
}

void Races::release(Clock& clock, VectorClock& into) {
  into.join(clock.known);
  if (clock.slot) into.raise(*clock.slot, slots_[*clock.slot].time);
  tick(clock);
}

void Races::fence(Clock& clock) {
  clock.fenced_stamp = clock.stamp;
  release(clock, clock.fenced);
}

// ---- Accesses

std::uint32_t Races::time_of(std::uint64_t access) const {
  const std::uint32_t present = slots_[slot_of(access)].time;
  return present - (present - static_cast<std::uint32_t>(access >> kTimeShift)) % kEra;
}

bool Races::is_before(std::uint64_t access, const Clock& clock) const {
  const std::uint32_t slot = slot_of(access);
  const std::uint32_t time = time_of(access);
  return (slot == clock.slot && time >= clock.start) || time <= clock.known.at(slot);
}

// A relaxed atomic load is a plain load, and an atomic operation on a byte is one on its whole word. So only a plain
// store to all of its bytes clashes with an atomic access.
bool Races::clash(std::uint64_t one, std::uint64_t other) {
  if ((one & other & kByteBits) == 0 || (one & other & atomic) != 0) return false;
  if (((one | other) & atomic) == 0) return ((one | other) & write) != 0;
  if ((one & atomic) != 0) std::swap(one, other);
  return (one & write) != 0 && (other & ~one & kByteBits) == 0;
}

std::uint64_t Races::record(Cell& cell, const Clock& clock, std::uint64_t access) {
  constexpr std::uint64_t kUseBits = write | atomic;
  std::uint64_t* room = nullptr;
  std::uint64_t* twin = nullptr;
  for (std::uint64_t& earlier : cell) {
    if ((earlier & access & kByteBits) != 0) {
      const bool is_ordered = is_before(earlier, clock);
      if (!is_ordered && clash(earlier, access)) return earlier;
      // Whatever would race with the earlier one then races with this one too.
      const bool is_alike = ((earlier ^ access) & kUseBits) == 0;
      if (is_ordered ? is_alike || (access & write) != 0 : is_alike && (access & atomic) != 0) {
        earlier &= ~(access & kByteBits);
        if ((earlier & kByteBits) == 0) earlier = 0;
      }
    }
    if (earlier == 0) room = &earlier;
    if ((earlier ^ access) <= kByteBits) twin = &earlier;
  }
  if (twin != nullptr) {
    *twin |= access;
    return 0;
  }
  for (unsigned tried = 0; room == nullptr; ++tried) {
    std::uint64_t& victim = cell[++evictions_ % cell.size()];
    if ((victim & write) == 0 || tried == cell.size()) room = &victim;
  }
  *room = access;
  return 0;
}

Races::Cell& Races::cell_at(std::uint64_t offset) {
  Cell*& page = pages()[offset / kPageBytes];
  if (page == nullptr) {
    page = new Cell[kPageBytes / kGranule]{};
    used_pages_.push_back(offset / kPageBytes);
  }
  return page[offset % kPageBytes / kGranule];
}

Races::Conflict Races::conflict_with(std::uint64_t earlier, std::uint64_t granule, std::uint64_t bits) const {
  Conflict conflict{granule + std::countr_zero(earlier & bits),
                    static_cast<Use>(earlier & (write | atomic)),
                    {static_cast<Site>(earlier >> kSiteShift)}};
  for (const auto& [start, actor] : slots_[slot_of(earlier)].actors) {
    if (start <= time_of(earlier)) conflict.deed.actor = actor;
  }
  return conflict;
}

std::optional<Races::Conflict> Races::access(const Clock& clock, std::uint64_t offset, std::uint64_t bytes, Use use,
                                             Site site) {
  if (!clock.slot || bytes == 0) return {};
  // An atomic store is part of what it releases.
  const std::uint64_t stamp = use == atomic && clock.fenced_stamp != 0 ? clock.fenced_stamp : clock.stamp;
  const std::uint64_t access = stamp | use | std::uint64_t{site} << kSiteShift;
  const std::uint64_t end = std::min(offset + bytes, bytes_);
  for (std::uint64_t granule = offset & -kGranule; granule < end; granule += kGranule) {
    const std::uint64_t bits = bits_within(granule, offset, end);
    if (const std::uint64_t earlier = record(cell_at(granule), clock, access | bits); earlier != 0)
      return conflict_with(earlier, granule, bits);
  }
  return {};
}

void Races::for_each_used(std::uint64_t offset, std::uint64_t bytes, const auto& visit) {
  if (used_pages_.empty() || bytes == 0 || offset >= bytes_) return;
  const std::uint64_t end = offset + std::min(bytes, bytes_ - offset);
  for (std::uint64_t granule = offset & -kGranule; granule < end;) {
    const std::uint64_t page_end = (granule | (kPageBytes - 1)) + 1;
    for (Cell* page = pages()[granule / kPageBytes]; page != nullptr && granule < std::min(page_end, end);
         granule += kGranule) {
      for (std::uint64_t& earlier : page[granule % kPageBytes / kGranule]) {
        if (earlier == 0) continue;
        const std::uint64_t bits = bits_within(granule, offset, end);
        visit(earlier, granule, bits);
        earlier = (earlier & ~bits & kByteBits) != 0 ? earlier & ~bits : 0;
      }
    }
    granule = page_end;
  }
}

std::optional<Races::Conflict> Races::retire(const Clock& clock, std::uint64_t offset, std::uint64_t bytes) {
  std::optional<Conflict> conflict;
  for_each_used(offset, bytes, [&](std::uint64_t earlier, std::uint64_t granule, std::uint64_t bits) {
    if (!conflict && clock.slot && clash(earlier, write | bits) && !is_before(earlier, clock))
      conflict = conflict_with(earlier, granule, bits);
  });
  return conflict;
}

void Races::forget(std::uint64_t offset, std::uint64_t bytes) {
  for_each_used(offset, bytes, [](std::uint64_t, std::uint64_t, std::uint64_t) {});
}

}  // namespace weir::check
