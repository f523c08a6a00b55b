#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>

namespace weir::rtl {

// A port of a design. Bits that the port does not have read as zero, and are not written.
class Pin {
 public:
  explicit Pin(std::span<std::byte> bytes) : bytes_(bytes) {}

  std::uint32_t get() const {
    std::uint32_t value = 0;
    std::memcpy(&value, bytes_.data(), std::min(sizeof value, bytes_.size()));
    return value;
  }

  template <class T>
  void set(const T& value) const {
    std::memcpy(bytes_.data(), &value, std::min(sizeof value, bytes_.size()));
  }

 private:
  std::span<std::byte> bytes_;
};

}  // namespace weir::rtl
