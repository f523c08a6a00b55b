#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace weir::iss {

// What an instruction can require of a core. Zicsr, Zifencei, Zicntr and the Zicbop hints are part of kI.
enum Feature : uint32_t {
  kI = 0,
  kRv32 = 1 << 0,
  kRv64 = 1 << 1,
  kM = 1 << 2,
  kA = 1 << 3,
  kF = 1 << 4,
  kD = 1 << 5,
  kC = 1 << 6,
  kSupervisor = 1 << 7,  // with Sstc, and Sv32 or Sv39 and Sv48
  // What two extensions share. An extension's own bit is the highest that it brings.
  kZbbOrZbkb = 1 << 8,
  kZkndOrZkne = 1 << 9,
  // Where either of two would do, a report names the later.
  kZawrs = 1 << 10,
  kZba = 1 << 11,
  kZbkb = 1 << 12,
  kZbb = 1 << 13,
  kZbkc = 1 << 14,
  kZbc = 1 << 15,
  kZbkx = 1 << 16,
  kZbs = 1 << 17,
  kZcb = 1 << 18,
  kZicond = 1 << 19,
  kZknd = 1 << 20,
  kZkne = 1 << 21,
  kZknh = 1 << 22,
};

class Isa {
 public:
  // Reads a string such as "rv64gc_zba". Throws std::invalid_argument, which names the part at fault.
  explicit Isa(std::string_view text, bool has_supervisor = false);

  // With every extension that Weir has.
  static std::string fullest(unsigned xlen);

  bool has(uint32_t features) const { return (features_ & features) == features; }
  unsigned xlen() const { return has(kRv64) ? 64 : 32; }
  // Cuts a value or an address to XLEN bits.
  uint64_t wrap(uint64_t value) const { return has(kRv64) ? value : static_cast<uint32_t>(value); }
  uint64_t misa() const;

  bool operator==(const Isa&) const = default;

 private:
  uint32_t features_ = 0;
};

}  // namespace weir::iss
