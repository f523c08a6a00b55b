#pragma once

#include <vector>

#include "base/prefetch.hpp"
#include "iss/types.hpp"

namespace weir::iss {

class MemoryUnit;

// The hook through which the users of one RAM learn of each other's writes. Harts may see the RAM at different guest
// addresses, so all ranges here are host addresses.
class SharedMemory {
 public:
  static constexpr uint64_t kReservationBytes = 64;

  void join(MemoryUnit& unit);

  // Makes the other harts' stores near `address` take their slow path, until release() or such a store.
  void reserve(MemoryUnit& owner, Address address);
  void release(const MemoryUnit& owner);
  bool has_reservations() const { return !reservations_.empty(); }
  // Shrinks a range that `writer` would like to store to unseen, around `keep`.
  void avoid_reservations(const MemoryUnit& writer, AddressRange& range, Address keep) const;

  // Ends the reservations that a write touches, other than the writer's own, and says whether there were any.
  bool break_reservations(const MemoryUnit* writer, AddressRange written, Picos when);
  // A write that is no hart's also takes the lines out of every cache.
  void device_wrote(AddressRange written, Picos when);

  void list_hot_lines(HotLines& lines) const {
    lines.add_vector(units_);
    lines.add_vector(reservations_);
  }

 private:
  struct Reservation {
    MemoryUnit* owner;
    AddressRange range;
  };

  std::vector<MemoryUnit*> units_;
  std::vector<Reservation> reservations_;
};

}  // namespace weir::iss
