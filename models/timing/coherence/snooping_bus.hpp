#pragma once

#include <cstdlib>
#include <memory>

#include "timing/calendar.hpp"
#include "timing/coherence/lines.hpp"
#include "timing/memory_model.hpp"

namespace weir {

// The memory bus of an SMP, with the banks behind it. A transaction has three phases: its address, the snoop, and its
// data. Addresses and data have wires of their own, and the phases of different transactions overlap. Consecutive lines
// lie in consecutive banks. access() is DMA, which is snooped too.
class SnoopingBus final : public MemoryModel {
 public:
  static constexpr std::size_t kMostCaches = 64;

  // Lines are numbered from the start of the RAM. Each returns true if the line was modified.
  class Snooper {
   public:
    virtual ~Snooper() = default;
    virtual bool share(std::uint64_t line) = 0;
    virtual bool surrender(std::uint64_t line) = 0;
  };

  struct Grant {
    Picos ready;  // when the first word is there
    bool is_shared;
  };

  using MemoryModel::MemoryModel;

  void fit(std::uint64_t bytes) override;
  Transfer access(std::uint64_t offset, std::uint64_t bytes, bool is_write, Picos when) override;

  // Returns the cache's bit, with which it names itself.
  std::uint64_t join(Snooper& cache);
  Grant fetch(std::uint64_t cache, std::uint64_t line, bool for_write, Picos when);
  // For a shared line that is to be written. Returns when the other copies are gone.
  Picos upgrade(std::uint64_t cache, std::uint64_t line, Picos when);
  void write_back(std::uint64_t line, Picos when);
  void forget(std::uint64_t cache, std::uint64_t line) { holders(line) &= ~cache; }

 private:
  struct Free {
    void operator()(void* block) const { std::free(block); }
  };

  std::uint64_t& holders(std::uint64_t line) { return line < lines_ ? holders_[line] : beyond_ = 0; }
  bool share(std::uint64_t line);
  bool take_from_others(std::uint64_t cache, std::uint64_t line);
  Picos send_addresses(Picos when, std::int64_t count);
  Calendar::Booking send_data(Picos when, Picos duration);
  Picos serve(std::uint64_t line, bool from_cache, Picos when);
  Picos data_time(std::uint64_t bytes) const {
    return cycle_ * static_cast<std::int64_t>((bytes + width_->count - 1) / width_->count);
  }

  Param<Frequency> clock_{*this, "clock", 133_MHz, "Rate of the bus", kPaper, {{1_MHz, 100_GHz}}};
  Param<Bytes> width_{*this,
                      "width",
                      16_B,
                      "Data that it moves in a cycle",
                      assumed("the least that can feed a fabric of 2 GB/s"),
                      {{1_B, 64_B}}};
  Param<std::uint32_t> snoop_cycles_{
      *this,      "snoop_cycles", 2, "From an address to the caches' answer", assumed("a look-up and its reply"),
      {{0, 1000}}};
  Param<std::uint32_t> bank_count_{*this, "banks", 8, "Independent banks", kPaper, {{1, 256}}};
  Param<Picos> bank_time_{
      *this, "bank_time", 60ns, "Time for which a line takes its bank", assumed("SDRAM's row cycle"), {{1ns, 1ms}}};
  Param<Picos> transfer_time_{*this,
                              "transfer_time",
                              45ns,
                              "For a cache to supply a modified line",
                              assumed("six bus cycles, a little less than a bank"),
                              {{0ns, 1ms}}};

  Counter read_{*this, "read_bytes", "Data read by caches and devices"};
  Counter written_{*this, "written_bytes", "Data written by caches and devices"};
  Counter busy_{*this, "busy_ps", "Time that the bus carried data"};
  Counter address_busy_{*this, "address_busy_ps", "Time that it carried addresses"};
  Counter waited_{*this, "wait_ps", "Time that transactions waited for either"};
  Counter bank_accesses_{*this, "bank_accesses", "Lines that a bank read or wrote"};
  Counter bank_busy_{*this, "bank_busy_ps", "Time that the mean bank was taken",
                     [this] { return bank_accesses_.value() * bank_time_->count() / *bank_count_; }};
  Counter upgrades_{*this, "upgrades", "Transactions that only claimed a shared line"};
  Counter invalidations_{*this, "invalidations", "Copies that a write by a cache or a device took from a cache"};
  Counter transfers_{*this, "cache_transfers", "Modified lines that a cache supplied to another or to a device"};

  const Picos cycle_ = Clock(*clock_).time_of(1);
  const Picos answer_time_ = cycle_ * (1 + *snoop_cycles_);
  const Picos line_time_ = data_time(kLineBytes);
  Calendar address_wires_;
  Calendar data_wires_;
  std::vector<Calendar> banks_ = std::vector<Calendar>(*bank_count_);
  std::vector<Snooper*> caches_;
  // A bit for each cache that has the line. The hardware asks them all; this only spares the simulator that.
  std::unique_ptr<std::uint64_t[], Free> holders_;
  std::uint64_t lines_ = 0;
  std::uint64_t beyond_ = 0;  // for a page table, which lies past the RAM
};

}  // namespace weir
