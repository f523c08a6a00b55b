#pragma once

#include "base/param.hpp"
#include "memory/dma.hpp"

namespace weir {

// What lies between an adapter and its host's memory, such as PCI Express. By default that is nothing.
class HostBus : public Component {
 public:
  HostBus(const Config& config, Dma& memory) : Component(config), memory_(memory) {}

  Picos latency() const { return *latency_; }
  // Whether the core sends a descriptor, or so much data, along with its doorbell.
  bool pushes(std::uint64_t bytes) const { return inline_->count != 0 && bytes <= inline_->count; }

  // As those of Dma, but across the bus. A read is a request and a reply.
  Picos read(std::uint64_t address, void* data, std::size_t bytes, Picos start) {
    const Picos fetched = memory_.read(address, data, bytes, std::max(start, now()) + *latency_);
    return carry(from_host_, bytes, fetched) + *latency_;
  }
  Picos write(std::uint64_t address, const void* data, std::size_t bytes, Picos start, TraceMark cause = {}) {
    return memory_.write(address, data, bytes, carry(to_host_, bytes, std::max(start, now())) + *latency_, cause);
  }

 private:
  Picos carry(Picos& free_at, std::size_t bytes, Picos ready) {
    if (bandwidth_->bits_per_second == 0) return ready;
    return free_at = std::max(free_at, ready) + bandwidth_->time_for(bytes);
  }

  static constexpr Origin kDirect = assumed("the adapter is on the memory controller");

  Dma& memory_;
  Param<Picos> latency_{*this, "latency", 0ns, "In each direction", kDirect, {{0ns, 1ms}}};
  Param<Bandwidth> bandwidth_{*this, "bandwidth", {0}, "Of data, in each direction; 0 for no limit", kDirect};
  Param<Bytes> inline_{*this,   "inline",
                       0_B,     "The longest send that a core pushes out itself, so that nothing is read",
                       kDirect, {{0_B, 4_KiB}}};
  Picos from_host_{0};
  Picos to_host_{0};
};

}  // namespace weir
