#include "iss/shared_memory.hpp"

#include "iss/memory_unit.hpp"

namespace weir::iss {

void SharedMemory::join(MemoryUnit& unit) {
  if (std::find(units_.begin(), units_.end(), &unit) == units_.end()) units_.push_back(&unit);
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

bool SharedMemory::break_reservations(const MemoryUnit* writer, AddressRange written, Picos when) {
  const auto broken = [&](const Reservation& reservation) {
    if (reservation.owner == writer || !reservation.range.overlaps(written)) return false;
    reservation.owner->lose_reservation(when);
    return true;
  };
  return std::erase_if(reservations_, broken) != 0;
}

void SharedMemory::device_wrote(AddressRange written, Picos when) {
  break_reservations(nullptr, written, when);
  for (MemoryUnit* unit : units_) unit->invalidate(written);
}

}  // namespace weir::iss
