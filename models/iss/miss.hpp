#pragma once

#include "iss/block.hpp"
#include "iss/fast_tables.hpp"

namespace weir::iss {

// A fetch, load or store that the fast tables could not serve, in one word that translated code passes as a constant.
class Miss {
 public:
  Miss(const Op& op, Privilege privilege, unsigned bytes)
      : word_((bytes - 1) | uint64_t{is_user(privilege)} << 8 | uint64_t{op.may_overlap} << 9 |
              instructions_in(op.before) << 16 | static_cast<uint64_t>(cycles_in(op.before)) << 32) {}

  unsigned bytes() const { return (word_ & 0xff) + 1; }
  bool is_aligned(Address address) const { return (address & word_ & 0xff) == 0; }
  Miss of_one_byte() const { return Miss(word_ & ~uint64_t{0xff}); }
  unsigned lane(AccessKind access) const { return lane_of(static_cast<Privilege>(word_ >> 8 & 1), access); }
  bool may_overlap() const { return (word_ >> 9 & 1) != 0; }
  // Once its step has been reached, it is in order even outside a slice.
  Miss reached() const { return Miss(word_ | 1 << 10); }
  bool is_reached() const { return (word_ >> 10 & 1) != 0; }
  // These two are within its block.
  unsigned instruction() const { return word_ >> 16 & 0xffff; }
  Cycles cycle() const { return word_ >> 32; }

 private:
  explicit Miss(uint64_t word) : word_(word) {}

  uint64_t word_;
};

}  // namespace weir::iss
