#pragma once

#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>

namespace weir {

// The guest asked the host for something that makes no sense, such as to print from an address outside memory.
class BadRequest : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The guest's memory as the host sees it: accesses take no time. Each throws BadRequest if it leaves memory.
class GuestMemory {
 public:
  virtual ~GuestMemory() = default;

  virtual void read(std::uint64_t address, std::span<char> bytes) = 0;
  virtual void write(std::uint64_t address, std::span<const char> bytes) = 0;

  std::uint64_t read_number(std::uint64_t address, std::size_t size) {
    std::uint64_t value = 0;
    read(address, {reinterpret_cast<char*>(&value), size});
    return value;
  }

  void write_number(std::uint64_t address, std::size_t size, std::uint64_t value) {
    write(address, {reinterpret_cast<const char*>(&value), size});
  }
};

}  // namespace weir
