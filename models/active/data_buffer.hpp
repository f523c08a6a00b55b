#pragma once

#include <algorithm>
#include <span>

#include <weir/abi/active.h>

#include "net/packet.hpp"

namespace weir {

// One on-chip buffer. It fills from the front, and a line's valid bit is the time at which its last byte arrives.
class DataBuffer {
 public:
  static constexpr std::uint32_t kLine = WEIR_BUFFER_LINE;

  // Its memory is taken on first use: most buffers of a large system never hold anything.
  void clear(std::uint32_t capacity) {
    mapped_ = Picos{0};
    bytes_.resize(capacity);
    valid_at_.resize((capacity + kLine - 1) / kLine);
    filled_ = 0;
  }

  // No line will be valid before the last ATB has mapped it.
  void mapped_at(Picos time) { mapped_ = std::max(mapped_, time); }

  // The payload must fit.
  void append(const Packet& packet) {
    const std::uint32_t begin = filled_;
    std::copy(packet.payload.begin(), packet.payload.end(), bytes_.begin() + begin);
    filled_ += packet.payload.size();
    for (std::uint32_t line = begin / kLine; line * kLine < filled_; ++line) {
      valid_at_[line] = std::max(mapped_, packet.time_of(std::min(filled_, (line + 1) * kLine) - begin));
    }
  }

  // For a send buffer, which the CPU fills.
  void make_valid_at(Picos time) {
    filled_ = bytes_.size();
    std::fill(valid_at_.begin(), valid_at_.end(), time);
  }

  std::uint8_t* data() { return bytes_.data(); }
  std::span<const std::uint8_t> contents() const { return {bytes_.data(), filled_}; }
  std::uint32_t filled() const { return filled_; }
  Picos valid_at(std::uint32_t offset) const { return valid_at_[offset / kLine]; }

  // How many bytes from the front are valid by `time`.
  std::uint32_t valid_bytes(Picos time) const {
    std::uint32_t end = 0;
    while (end < filled_ && valid_at(end) <= time) end += kLine;
    return std::min(end, filled_);
  }

 private:
  std::vector<std::uint8_t> bytes_;
  std::vector<Picos> valid_at_;
  std::uint32_t filled_ = 0;
  Picos mapped_{0};
};

}  // namespace weir
