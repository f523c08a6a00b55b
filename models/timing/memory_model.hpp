#pragma once

#include <optional>

#include "base/component.hpp"
#include "base/time.hpp"

namespace weir {

// The timing of one RAM, shared by every core and device that uses it. Requests need not come in order of time.
class MemoryModel : public Component {
 public:
  static constexpr const char* kKind = "memory";
  using Component::Component;

  struct Transfer {
    Picos accepted;    // when a core that does not need the data can go on
    Picos first_word;  // when a load or fetch can
    Picos done;        // when DMA has ended
  };

  // Tells it the RAM's size, before the first access.
  virtual void fit(std::uint64_t /*bytes*/) {}

  // A memory that has no state and no counters, and always takes this long, says so here. Caches then do not ask it.
  virtual std::optional<Picos> fixed_latency() const { return std::nullopt; }

  // Prices at least one byte, at `offset` from the start of the RAM. A TLB's page table lies far beyond its end.
  virtual Transfer access(std::uint64_t offset, std::uint64_t bytes, bool is_write, Picos when) = 0;
};

}  // namespace weir
