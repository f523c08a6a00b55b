#include "iss/pmp.hpp"

#include <utility>

namespace weir::iss {

Pmp::Verdict Pmp::check(Address address, Privilege privilege) const {
  const bool machine = privilege == Privilege::machine;
  AddressRange undecided = AddressRange::everything();
  for (unsigned entry = 0; entry < kEntries; ++entry) {
    if (mode(entry) == Mode::off) continue;
    const AddressRange covered = range(entry);
    if (covered.contains(address)) {
      const Permissions granted = config_[entry] & kAnyAccess;
      return {undecided & covered, machine && !locked(entry) ? kAnyAccess : granted};
    }
    undecided.avoid(covered, address);
  }
  return {undecided, machine ? kAnyAccess : Permissions{0}};
}

bool Pmp::set_config(unsigned entry, uint8_t value) {
  if (entry >= kEntries || locked(entry)) return false;
  value &= 0x9f;
  if ((value & permission(AccessKind::load)) == 0) value &= ~permission(AccessKind::store);  // Write-only is reserved.
  return std::exchange(config_[entry], value) != value;
}

bool Pmp::set_address(unsigned entry, uint64_t value) {
  const bool bounds_locked_range = locked(entry + 1) && mode(entry + 1) == Mode::top_of_range;
  if (entry >= kEntries || locked(entry) || bounds_locked_range) return false;
  value &= (uint64_t{1} << 54) - 1;
  return std::exchange(address_[entry], value) != value;
}

AddressRange Pmp::range(unsigned entry) const {
  const Address address = address_[entry] << 2;
  if (mode(entry) == Mode::four_bytes) return AddressRange::of(address, 4);
  if (mode(entry) == Mode::top_of_range) {
    return address == 0 ? AddressRange{} : AddressRange{entry == 0 ? 0 : address_[entry - 1] << 2, address - 1};
  }
  const Address offsets = (address | 3) ^ ((address | 3) + 1);
  return {address & ~offsets, address | offsets};
}

}  // namespace weir::iss
