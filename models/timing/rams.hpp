#pragma once

#include <array>
#include <vector>

#include "iss/types.hpp"
#include "timing/level.hpp"
#include "timing/rdram.hpp"

namespace weir {

// A core's last level: finds the RAM, and converts between cycles and time.
class Rams final : public Level {
 public:
  // Reads lines of one size. Where the core has one RAM of a built-in model, all else is worked out beforehand.
  class LineReader {
   public:
    LineReader() = default;
    LineReader(Rams& rams, std::uint32_t bytes);

    // When the first word is there.
    Cycles operator()(std::uint64_t address, Cycles now) const {
      if (dram_ == nullptr) return is_fixed_ ? now + cycles_[0] : ask(address, now);
      const Picos when = period_ != Picos{0} ? period_ * static_cast<std::int64_t>(now) : rams_->clock_.time_of(now);
      const std::size_t is_open = dram_->open((address + to_offset_) & INT64_MAX) ? 1 : 0;
      const Picos start = dram_->transfer(bytes_, false, duration_, when).start;
      if (start == when && period_ != Picos{0}) return now + cycles_[is_open];
      return rams_->clock_.cycles_covering(start + latencies_[is_open]);
    }

   private:
    [[gnu::noinline]] Cycles ask(std::uint64_t address, Cycles now) const;

    Rams* rams_ = nullptr;
    Rdram* dram_ = nullptr;
    bool is_fixed_ = false;
    std::uint64_t bytes_ = 0;
    std::uint64_t to_offset_ = 0;
    Picos period_{0};  // if it is whole
    Picos duration_{0};
    std::array<Picos, 2> latencies_{};  // for a closed page, and an open one
    std::array<Cycles, 2> cycles_{};
  };

  explicit Rams(Clock core_clock) : clock_(core_clock) {}

  // `offset` is where the range starts within the RAM. It outdates every LineReader.
  void map(iss::AddressRange range, std::uint64_t offset, MemoryModel& model);
  Reply access(Request request, Cycles now) override;
  const Clock& clock() const { return clock_; }

 private:
  struct Mapping {
    iss::AddressRange range;
    std::uint64_t offset;
    MemoryModel* model;
  };

  Clock clock_;
  std::vector<Mapping> mappings_;
};

}  // namespace weir
