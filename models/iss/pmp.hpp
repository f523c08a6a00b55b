#pragma once

#include <array>

#include "iss/types.hpp"

namespace weir::iss {

// Physical memory protection: 16 entries with a grain of 4 bytes.
class Pmp {
 public:
  static constexpr unsigned kEntries = 16;

  // The addresses around a given one that the same entry, or no entry, decides.
  struct Verdict {
    AddressRange range;
    Permissions permissions;
  };

  Verdict check(Address address, Privilege privilege) const;

  // Entries past the last read as zero and ignore writes. The setters say whether anything changed.
  uint8_t config(unsigned entry) const { return entry < kEntries ? config_[entry] : 0; }
  uint64_t address(unsigned entry) const { return entry < kEntries ? address_[entry] : 0; }
  bool set_config(unsigned entry, uint8_t value);
  bool set_address(unsigned entry, uint64_t value);

 private:
  enum class Mode : uint8_t { off, top_of_range, four_bytes, power_of_two };

  Mode mode(unsigned entry) const { return static_cast<Mode>(config(entry) >> 3 & 3); }
  bool locked(unsigned entry) const { return (config(entry) & 0x80) != 0; }
  AddressRange range(unsigned entry) const;

  std::array<uint8_t, kEntries> config_{};
  std::array<uint64_t, kEntries> address_{};
};

}  // namespace weir::iss
