#pragma once

#include <deque>

#include "kernel/device.hpp"
#include "memory/dma.hpp"

namespace weir {

// Reads one packet's payload at a time from a node's memory. It does so in short bursts, each at its own time, so that
// a long packet does not keep the cores off the memory bus.
class BurstReader {
 public:
  // The parameter and the counter belong to `owner`.
  BurstReader(Device& owner, Dma& dma, std::function<void()> may_go_on)
      : owner_(owner), dma_(dma), timer_(owner, std::move(may_go_on)) {}

  // False if it must wait. It then calls `may_go_on`, and is to be asked for the same bytes again.
  bool read(std::uint32_t address, std::size_t bytes);
  // After that. Returns when they have all come.
  Picos take(std::span<std::uint8_t> bytes);

  TraceMark mark() const { return dma_.mark(); }
  std::uint64_t buffer_bytes() const { return buffer_->count; }

 private:
  Device& owner_;
  Dma& dma_;
  std::vector<std::uint8_t> read_;
  Picos done_{0};
  std::deque<std::pair<Picos, std::size_t>> bursts_;  // when each is over, and its bytes
  std::size_t burst_bytes_ = 0;
  Timer timer_;

  Param<Bytes> buffer_{owner_,
                       "buffer",
                       1_KiB,
                       "Data on its way from memory, and as much on its way there",
                       assumed("enough to hide the memory's latency"),
                       {{64_B, 64_KiB}}};
  Counter read_bytes_{owner_, "read_bytes", "Data read from this node's memory for copies and for other nodes"};
};

}  // namespace weir
