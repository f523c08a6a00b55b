#pragma once

#include <functional>

#include "timing/coherence/buffered_cache.hpp"
#include "timing/coherence/snooping_bus.hpp"

namespace weir {

// A second level that snoops a bus, with the MESI protocol. It is write-back, and holds every line of the data cache
// above it. On a node whose memory has no such bus it is a private cache like any other.
class CoherentCache final : public Cache, private SnoopingBus::Snooper {
 public:
  // What a snoop must reach, and how the core's addresses and cycles look from the bus.
  struct Core {
    Cache* first_level;
    std::function<void(iss::AddressRange, iss::AccessKind)> give_up;  // As MemoryUnit::give_up_lines().
    Frequency clock;
    iss::Address ram_base;
  };

  using Cache::Cache;

  void join(SnoopingBus& bus, const Core& core);

  Reply access(Request request, Cycles now) override;
  iss::SkipRule skip_rule() const override { return {.line_shift = kLineShift}; }
  void invalidate(iss::AddressRange range) override;

 private:
  using State = CoherentLine::State;

  Cycles miss(std::uint64_t number, bool for_write, Cycles now);
  void evict(const CoherentLine& line, Cycles now);
  void drop_above(std::uint64_t number);
  bool share(std::uint64_t line) override;
  bool surrender(std::uint64_t line) override;

  // In fixed point, since Clock divides when a period is no whole number of picoseconds, as at 1.5 GHz.
  static constexpr unsigned kFraction = 32;
  Picos time_of(Cycles cycles) const {
    return Picos(static_cast<std::int64_t>(__uint128_t{cycles} * period_ >> kFraction));
  }
  Cycles cycles_covering(Picos span) const {
    return static_cast<Cycles>((static_cast<__uint128_t>(span.count()) * rate_ + UINT64_MAX) >> 64);
  }

  CoherentShape shape_{*this, 128_KiB, 4};
  TagStore<CoherentLine> lines_{shape_.size, shape_.ways, kLineBytes};
  Param<std::uint32_t> hit_cycles_{
      *this, "hit_cycles", 10, "Cycles that a lookup adds", assumed("fast SRAM beside the processor"), {{0, 1000}}};

  SnoopingBus* bus_ = nullptr;
  std::uint64_t bit_ = 0;
  Core core_{};
  BufferedCache* buffered_ = nullptr;  // the first level, if it is of that model
  std::uint64_t first_line_ = 0;       // of the RAM
  std::uint64_t period_ = 0;           // picoseconds << kFraction
  std::uint64_t rate_ = 0;             // cycles a picosecond << 64

  Counter hits_{*this, "hits", "Accesses that found their line"};
  Counter misses_{*this, "misses", "Accesses that had to fetch their line"};
  Counter write_backs_{*this, "write_backs", "Modified lines that were replaced"};
};

// Puts the second-level cache of `cpu` on the bus, if both are of these models.
void join_snooping_bus(const Component& cpu, MemoryModel& memory, CoherentCache::Core core);

}  // namespace weir
