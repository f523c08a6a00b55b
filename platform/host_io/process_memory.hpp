#pragma once

#include <climits>
#include <cstring>

#include <weir/abi/job.h>
#include <weir/abi/memory_map.h>

#include "memory/ram.hpp"
#include "system/refusal.hpp"

namespace weir {

// A process's memory, by its virtual addresses. An access that leaves it throws std::system_error for EFAULT.
class ProcessMemory {
 public:
  ProcessMemory(Ram& ram, const weir_process& map)
      : ram_(ram),
        start_(map.start),
        writable_(map.writable),
        end_(map.end),
        to_offset_(map.to_physical - WEIR_RAM_BASE) {}

  bool holds(std::uint64_t address, std::uint64_t bytes, bool to_write = false) const {
    return bytes == 0 || (address >= (to_write ? writable_ : start_) && address <= end_ && bytes <= end_ - address);
  }

  std::span<const std::uint8_t> view(std::uint64_t address, std::uint64_t bytes) const {
    if (!holds(address, bytes)) refuse_with(EFAULT);
    return bytes == 0 ? std::span<const std::uint8_t>() : ram_.peek(address + to_offset_, bytes);
  }

  void write(std::uint64_t address, const void* data, std::uint64_t bytes) const {
    if (!holds(address, bytes, true)) refuse_with(EFAULT);
    if (bytes != 0) ram_.load(address + to_offset_, {static_cast<const std::uint8_t*>(data), bytes});
  }

  template <class T>
  T get(std::uint64_t address) const {
    T value{};
    std::memcpy(&value, view(address, sizeof value).data(), sizeof value);
    return value;
  }

  template <class T>
  void put(std::uint64_t address, const T& value) const {
    write(address, &value, sizeof value);
  }

  std::string path_at(std::uint64_t address) const {
    std::string path;
    for (char next = 0; (next = get<char>(address + path.size())) != '\0'; path += next) {
      if (path.size() == PATH_MAX) refuse_with(ENAMETOOLONG);
    }
    return path;
  }

 private:
  Ram& ram_;
  std::uint64_t start_;
  std::uint64_t writable_;
  std::uint64_t end_;
  std::uint64_t to_offset_;
};

}  // namespace weir
