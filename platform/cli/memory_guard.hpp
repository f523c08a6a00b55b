#pragma once

#include <cstdint>

namespace weir {

// While it lives, it notices that memory is running out, early enough for the run to end and write its results.
// It asks for the simulation's attention from time to time, and when an allocation fails.
class MemoryGuard {
 public:
  MemoryGuard();
  MemoryGuard(const MemoryGuard&) = delete;
  MemoryGuard& operator=(const MemoryGuard&) = delete;
  ~MemoryGuard();

  bool is_short() const;

 private:
  std::uint64_t most_resident_bytes_;
};

}  // namespace weir
