#pragma once

#include <map>

#include "active/invocation.hpp"

namespace weir {

// The data buffers that handlers have kept beyond their return. Addresses are used in turn, and there are three times
// as many as buffers, so that a pointer which has gone stale mostly leads nowhere.
class KeptBuffers {
 public:
  struct Kept {
    std::uint32_t address;
    std::uint32_t buffer;
    Course course;
    std::uint64_t readers = 0;  // a bit for each CPU that may have direct access
  };

  static bool covers(std::uint32_t address) { return address >= WEIR_KEPT_BASE && address < WEIR_KEPT_END; }
  static std::uint32_t start_of(std::uint32_t address) { return address - address % WEIR_KEPT_SLOT_BYTES; }

  std::size_t size() const { return all_.size(); }
  const std::map<std::uint32_t, Kept>& all() const { return all_; }

  // The one in whose slot the address lies, or null.
  Kept* find(std::uint32_t address) {
    const auto found = all_.find(start_of(address));
    return found != all_.end() ? &found->second : nullptr;
  }

  std::uint32_t add(std::uint32_t buffer, const Course& course) {
    do {
      last_ = last_ + WEIR_KEPT_SLOT_BYTES == WEIR_KEPT_END ? WEIR_KEPT_BASE : last_ + WEIR_KEPT_SLOT_BYTES;
    } while (!all_.try_emplace(last_, Kept{last_, buffer, course}).second);
    return last_;
  }

  void remove(const Kept& kept) { all_.erase(std::uint32_t{kept.address}); }

 private:
  std::map<std::uint32_t, Kept> all_;  // by address
  std::uint32_t last_ = WEIR_KEPT_BASE;
};

}  // namespace weir
