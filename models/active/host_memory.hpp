#pragma once

#include <span>
#include <string>

#include "base/time.hpp"

namespace weir {

// What a NIC's handlers reach of their host's memory: the regions that a program has registered.
class HostMemory {
 public:
  struct Place {
    std::uint32_t region;
    std::uint32_t offset;
  };

  struct Move {
    Picos accepted;  // The CPU waits until then.
    Picos done;      // with the NIC's buffer
  };

  // 0 for one that is not registered.
  virtual std::uint32_t bytes_of(std::uint32_t region) const = 0;
  // What is wrong with that transfer, or nothing. The other two take only those that are right.
  virtual std::string problem_with(Place place, std::uint32_t bytes, bool is_write) const = 0;
  // The bytes are all in their buffer by `ready`.
  virtual Move write(Place place, std::span<const std::uint8_t> bytes, Picos ready) = 0;
  virtual Move read(Place place, std::span<std::uint8_t> bytes) = 0;

 protected:
  ~HostMemory() = default;
};

}  // namespace weir
