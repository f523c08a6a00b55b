#pragma once

#include "active/data_buffer.hpp"
#include "base/param.hpp"

namespace weir {

// A small memory that an active side's CPUs share. It has a port for each, so they do not contend.
class Scratchpad : public Component {
 public:
  using Component::Component;

  std::uint32_t size() const { return static_cast<std::uint32_t>(size_->count); }
  DataBuffer& bytes() { return ready(bytes_, size()); }
  std::span<const std::uint8_t> contents() const { return bytes_.contents(); }

  // Returns the time that it takes.
  Picos access() {
    ++accesses_;
    return *latency_;
  }

  // Memory is taken on first use.
  static DataBuffer& ready(DataBuffer& buffer, std::uint32_t size) {
    if (buffer.filled() != 0) return buffer;
    buffer.clear(size);
    buffer.make_valid_at(Picos{0});
    return buffer;
  }

 private:
  Param<Bytes> size_{
      *this, "size", 4_KiB, "Capacity, besides a line for each team", assumed("as on an IXP1200"), {{64_B, 1_MiB}}};
  Param<Picos> latency_{*this,       "latency", 2ns, "What an access adds to its instruction", assumed("a cycle"),
                        {{0ns, 1ms}}};
  Counter accesses_{*this, "accesses", "Loads and stores; an atomic operation is one of each"};
  DataBuffer bytes_;
};

}  // namespace weir
