#pragma once

#include <vector>

#include "base/lazy_pages.hpp"
#include "iss/types.hpp"

namespace weir::iss {

class MemoryUnit;

// The hook through which the users of one RAM learn of each other's accesses. Harts may see the RAM at different guest
// addresses, so all ranges here are host addresses.
//
// Once two harts have joined, it knows which of them may have each line in their fast tables: any number for loads, or
// one for stores. So a hart that runs ahead is brought back before another uses the same line.
class SharedMemory {
 public:
  static constexpr uint64_t kReservationBytes = 64;
  // A bit for each hart.
  using Users = uint64_t;

  // Where the RAM is, before any hart joins.
  void place(AddressRange bytes) { bytes_ = bytes; }
  // Returns the hart's bit.
  Users join(MemoryUnit& unit, unsigned line_shift);
  bool is_shared() const { return units_.size() > 1; }

  // Before a hart's access to those lines: takes them from the harts that it conflicts with.
  void claim(Users user, AddressRange lines, AccessKind access);
  // The same, but only if there are no such harts.
  bool claim_if_free(Users user, AddressRange lines, AccessKind access) {
    for (Address line = lines.first; line <= lines.last; line += uint64_t{1} << line_shift_) {
      Users& users = users_of(line);
      if (rivals_among(users, user, access) != 0) return false;
      users |= user;
    }
    return true;
  }
  // The users of each line from that address on, or null if its lines do not start there or have another size.
  const Users* users_from(Address address, unsigned line_shift) {
    return line_shift == line_shift_ && address % (1U << line_shift) == 0 ? &users_of(address) : nullptr;
  }
  // Before any other access.
  void expect(AddressRange bytes, AccessKind access) const;

  // Makes the other harts' stores near `address` take their slow path, until release() or such a store.
  void reserve(MemoryUnit& owner, Address address);
  void release(const MemoryUnit& owner);
  bool has_reservations() const { return !reservations_.empty(); }
  // Shrinks a range that `writer` would like to store to unseen, around `keep`.
  void avoid_reservations(const MemoryUnit& writer, AddressRange& range, Address keep) const;

  // Ends the reservations that a write touches, other than the writer's own.
  void break_reservations(const MemoryUnit* writer, AddressRange written, Picos when);
  // A write that is no hart's also takes the lines out of every cache.
  void device_wrote(AddressRange written, Picos when);

 private:
  struct Reservation {
    MemoryUnit* owner;
    AddressRange range;
  };

  // Only a line's sole user can have the right to store.
  static Users rivals_among(Users users, Users user, AccessKind access) {
    return access == AccessKind::store || (users & (users - 1)) == 0 ? users & ~user : 0;
  }
  uint64_t line_of(Address address) const { return (address >> line_shift_) - (bytes_.first >> line_shift_); }
  Users& users_of(Address address) const { return reinterpret_cast<Users*>(users_.get())[line_of(address)]; }
  void start_sharing();

  std::vector<MemoryUnit*> units_;
  std::vector<Reservation> reservations_;
  AddressRange bytes_;
  unsigned line_shift_ = 0;
  LazyPages users_;  // By line.
};

}  // namespace weir::iss
