#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "base/registry.hpp"
#include "timing/memory_model.hpp"

namespace weir {
namespace {

// When a bank or the channel is busy, exactly: their times are far shorter than a Calendar's windows. Cores are not in
// step, so a request may come after a later one and use an earlier gap.
class BusyTimes {
 public:
  // Takes the first gap that is long enough, and returns its start.
  Picos book(Picos earliest, Picos duration) {
    auto next = starts_by_end_.upper_bound(earliest);
    for (; next != starts_by_end_.end() && next->second < earliest + duration; ++next) earliest = next->first;
    Picos& start = starts_by_end_.emplace_hint(next, earliest + duration, earliest)->second;
    if (const auto joined = starts_by_end_.extract(earliest)) start = joined.mapped();
    return earliest;
  }

  void forget_before(Picos time) { starts_by_end_.erase(starts_by_end_.begin(), starts_by_end_.lower_bound(time)); }

 private:
  std::map<Picos, Picos> starts_by_end_;
};

// Consecutive rows lie in consecutive banks, and each bank keeps its last row open. A bank does one thing at a time:
// it closes a row, opens another and reads it out. Banks work side by side, and share one channel. Requests are not
// reordered, and there is no refresh.
class BankedDram final : public MemoryModel {
 public:
  using MemoryModel::MemoryModel;

  Transfer access(std::uint64_t offset, std::uint64_t bytes, bool is_write, Picos when) override {
    (is_write ? written_ : read_) += bytes;
    Transfer transfer{kNever, kNever, when};
    Picos channel_free = when;
    channel_.forget_before(when - kRemembered);
    for (const std::uint64_t limit = offset + bytes; offset < limit;) {
      const std::uint64_t row = offset / row_->count;
      const std::uint64_t end = std::min(limit, (row + 1) * row_->count);
      Bank& bank = banks_[row % banks_.size()];
      bank.busy.forget_before(when - kRemembered);
      const Picos opening = open(bank, row);
      const Picos burst = bandwidth_->time_for(end - offset);
      const Picos start = bank.busy.book(when, opening + burst);
      const Picos data = channel_.book(std::max(channel_free, start + opening), burst);
      channel_free = data + burst;
      busy_ += burst.count();
      bank.taken += opening + burst;
      if (transfer.accepted == kNever) {
        transfer = {start, data + *column_time_, when};
        waited_ += (data - opening - when).count();
      }
      offset = end;
    }
    transfer.done = channel_free + *column_time_;
    return transfer;
  }

 private:
  struct Bank {
    std::optional<std::uint64_t> open_row;
    BusyTimes busy;
    Picos taken{0};
  };

  // Returns how long that takes.
  Picos open(Bank& bank, std::uint64_t row) {
    const std::optional<std::uint64_t> before = std::exchange(bank.open_row, row);
    ++(before == row ? row_hits_ : row_misses_);
    if (before == row) return Picos{0};
    return before ? *precharge_time_ + *activate_time_ : *activate_time_;
  }

  static constexpr Picos kRemembered = 32us;
  static constexpr Origin kDdr4 = assumed("one channel of DDR4-3200, rounded");
  static constexpr Range<Picos> kTimes{0ns, 1ms};

  Param<Bandwidth> bandwidth_{
      *this, "bandwidth", 25600_MBps, "Peak rate of the channel", kDdr4, {{1_MBps, 100000_GBps}}};
  Param<Picos> column_time_{*this, "column_time", 14ns, "From a read of an open row to its first word (CL)",
                            kDdr4, kTimes};
  Param<Picos> activate_time_{*this, "activate_time", 14ns, "Time to open a row (tRCD)", kDdr4, kTimes};
  Param<Picos> precharge_time_{*this, "precharge_time", 14ns, "Time to close a row (tRP)", kDdr4, kTimes};
  Param<Bytes> row_{*this, "row", 8_KiB, "Size of a row", kDdr4, {{64_B, 1_MiB}}};
  Param<std::uint32_t> bank_count_{*this, "banks", 16, "Rows that can be open at once", kDdr4, {{1, 4096}}};

  Counter row_hits_{*this, "row_hits", "Accesses to an open row"};
  Counter row_misses_{*this, "row_misses", "Accesses that had to open their row"};
  Counter read_{*this, "read_bytes", "Data read by caches and devices"};
  Counter written_{*this, "written_bytes", "Data written by caches and devices"};
  Counter busy_{*this, "busy_ps", "Time that the channel carried data"};
  Counter bank_busy_{*this, "bank_busy_ps", "Time that the busiest bank was taken",
                     [this] { return std::ranges::max_element(banks_, {}, &Bank::taken)->taken.count(); }};
  Counter waited_{*this, "wait_ps", "Time that accesses waited for a bank or the channel"};

  std::vector<Bank> banks_ = std::vector<Bank>(*bank_count_);
  BusyTimes channel_;
};

const Registration<BankedDram> kBankedDram{"dram",
                                           "Banks that open one row at a time, and conflict, behind one channel"};

}  // namespace
}  // namespace weir
