#pragma once

#include <deque>
#include <optional>

#include "base/lazy_pages.hpp"
#include "check/actor.hpp"
#include "check/clocks.hpp"

namespace weir::check {

// The happens-before relation among the threads of one memory, and the latest accesses to each of its words.
//
// Each thread has a slot of the vector clocks. Since a switch runs millions of invocations, slots are used again, and
// their times go on. To know of a slot's thread is then to know of the earlier ones too, which can hide a race between
// threads that are far apart, but never invents one.
class Races {
 public:
  static constexpr std::uint64_t kGranule = 8;

  enum Use : std::uint64_t { read = 0, write = 1 << 8, atomic = 1 << 9 };

  // A thread's place in the order.
  struct Clock {
    std::optional<std::uint32_t> slot;  // None before begin(), or if all are taken.
    std::uint32_t start = 0;
    std::uint64_t stamp = 0;  // its slot and time, as an access records them
    VectorClock known;        // Its own slot is as it has heard from others.
    VectorClock pending;      // What it has read of, and will know after a fence.
    VectorClock fenced;       // What its atomic stores release, since a fence.
    std::uint64_t fenced_stamp = 0;
  };

  struct Conflict {
    std::uint64_t offset;
    Use use;
    Deed deed;  // It has no actor if that has long been gone.
  };

  explicit Races(std::uint64_t bytes);
  Races(const Races&) = delete;
  Races& operator=(const Races&) = delete;
  ~Races();

  void begin(Clock& clock, std::shared_ptr<const Actor> actor);
  void end(Clock& clock);
  // All that the thread has done so far happens before whatever later joins that clock.
  void release(Clock& clock, VectorClock& into);
  void fence(Clock& clock);

  // Whether it has made such a plain access since its last release, so that this one changes nothing.
  bool repeats(const Clock& clock, std::uint64_t offset, unsigned bytes, Use use) const {
    const Cell* page = pages()[offset / kPageBytes];
    const std::uint64_t bits = ((1U << bytes) - 1) << offset % kGranule;
    if (page == nullptr || bits > kByteBits) return false;
    const std::uint64_t compared = kStampBits | atomic | use | bits;
    const std::uint64_t wanted = clock.stamp | use | bits;
    const Cell& cell = page[offset % kPageBytes / kGranule];
    return (cell[0] & compared) == wanted || (cell[1] & compared) == wanted || (cell[2] & compared) == wanted ||
           (cell[3] & compared) == wanted;
  }
  // Records an access, and returns an earlier one that it races with.
  std::optional<Conflict> access(const Clock& clock, std::uint64_t offset, std::uint64_t bytes, Use use, Site site);
  // The same for a last write, after which the bytes have no past.
  std::optional<Conflict> retire(const Clock& clock, std::uint64_t offset, std::uint64_t bytes);
  void forget(std::uint64_t offset, std::uint64_t bytes);

 private:
  // From its lowest bit, an access has a bit for each byte, its Use, its slot, the low bits of its time and its Site.
  using Cell = std::array<std::uint64_t, 4>;
  static constexpr std::uint64_t kPageBytes = 4096;
  static constexpr std::uint64_t kByteBits = 0xff;
  static constexpr unsigned kSlotShift = 10;
  static constexpr unsigned kTimeShift = 20;
  static constexpr unsigned kSiteShift = 64 - Sites::kBits;
  static constexpr std::uint32_t kSlots = 1 << (kTimeShift - kSlotShift);
  static constexpr std::uint32_t kEra = 1 << (kSiteShift - kTimeShift);
  static constexpr std::uint64_t kStampBits = (std::uint64_t{1} << kSiteShift) - (1 << kSlotShift);

  struct Slot {
    std::uint32_t time = 0;
    std::deque<std::pair<std::uint32_t, std::shared_ptr<const Actor>>> actors;  // the latest, with their starts
  };

  Cell** pages() const { return reinterpret_cast<Cell**>(table_.get()); }
  Cell& cell_at(std::uint64_t offset);
  void tick(Clock& clock);
  static std::uint32_t slot_of(std::uint64_t access) { return access >> kSlotShift & (kSlots - 1); }
  std::uint32_t time_of(std::uint64_t access) const;
  bool is_before(std::uint64_t access, const Clock& clock) const;
  static bool clash(std::uint64_t one, std::uint64_t other);
  // Returns the access that it races with, or 0.
  std::uint64_t record(Cell& cell, const Clock& clock, std::uint64_t access);
  Conflict conflict_with(std::uint64_t earlier, std::uint64_t granule, std::uint64_t bits) const;
  void for_each_used(std::uint64_t offset, std::uint64_t bytes, const auto& visit);

  std::uint64_t bytes_;
  LazyPages table_;
  std::vector<std::uint64_t> used_pages_;
  std::vector<Slot> slots_;
  std::deque<std::uint32_t> free_slots_;
  unsigned evictions_ = 0;
};

}  // namespace weir::check
