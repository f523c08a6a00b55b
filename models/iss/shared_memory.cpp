#include "iss/shared_memory.hpp"

#include <bit>
#include <limits>
#include <stdexcept>

#include "iss/memory_unit.hpp"

namespace weir::iss {

SharedMemory::Users SharedMemory::join(MemoryUnit& unit, unsigned line_shift) {
  const size_t index = std::ranges::find(units_, &unit) - units_.begin();
  if (index == std::numeric_limits<Users>::digits) throw std::logic_error("too many harts share one memory");
  if (index == units_.size()) {
    units_.push_back(&unit);
    if (index == 0) line_shift_ = line_shift;
    if (index == 1) start_sharing();
    if (index >= 1) unit.start_sharing();
  }
  return Users{1} << index;
}

void SharedMemory::start_sharing() {
  users_ = reserve_lazy_pages((line_of(bytes_.last) + 1) * sizeof(Users));
  if (!users_) throw std::bad_alloc();
  units_.front()->start_sharing();
}

void SharedMemory::claim(Users user, AddressRange lines, AccessKind access) {
  const uint64_t bytes = uint64_t{1} << line_shift_;
  for (Address line = lines.first & -bytes; line <= lines.last; line += bytes) {
    Users& users = users_of(line);
    for (Users rivals = rivals_among(users, user, access); rivals != 0; rivals &= rivals - 1)
      units_[std::countr_zero(rivals)]->give_up(AddressRange::of(line, bytes), access);
    users = access == AccessKind::store ? user : users | user;
  }
}

void SharedMemory::expect(AddressRange bytes, AccessKind access) const {
  Users rivals = ~Users{0};
  if (is_shared() && bytes.last - bytes.first < kPageBytes) {
    rivals = 0;
    for (Address line = bytes.first >> line_shift_; line <= bytes.last >> line_shift_; ++line)
      rivals |= rivals_among(users_of(line << line_shift_), 0, access);
  }
  for (size_t index = 0; index < units_.size(); ++index) {
    if ((rivals >> index & 1) != 0) units_[index]->expect(bytes, access);
  }
}

void SharedMemory::reserve(MemoryUnit& owner, Address address) {
  const AddressRange range = AddressRange::of(address & -kReservationBytes, kReservationBytes);
  reservations_.push_back({&owner, range});
  for (MemoryUnit* unit : units_) {
    if (unit != &owner) unit->withhold(range);
  }
}

void SharedMemory::release(const MemoryUnit& owner) {
  std::erase_if(reservations_, [&](const Reservation& reservation) { return reservation.owner == &owner; });
}

void SharedMemory::avoid_reservations(const MemoryUnit& writer, AddressRange& range, Address keep) const {
  for (const Reservation& reservation : reservations_) {
    if (reservation.owner != &writer) range.avoid(reservation.range, keep);
  }
}

void SharedMemory::break_reservations(const MemoryUnit* writer, AddressRange written, Picos when) {
  const auto broken = [&](const Reservation& reservation) {
    if (reservation.owner == writer || !reservation.range.overlaps(written)) return false;
    reservation.owner->lose_reservation(when);
    return true;
  };
  std::erase_if(reservations_, broken);
}

void SharedMemory::device_wrote(AddressRange written, Picos when) {
  break_reservations(nullptr, written, when);
  for (MemoryUnit* unit : units_) unit->invalidate(written);
}

}  // namespace weir::iss
