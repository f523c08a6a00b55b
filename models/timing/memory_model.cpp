#include "timing/memory_model.hpp"

#include <bit>
#include <utility>
#include <vector>

#include "base/registry.hpp"
#include "timing/calendar.hpp"

namespace weir {
namespace {

class FixedLatency final : public MemoryModel {
 public:
  using MemoryModel::MemoryModel;

  Transfer access(std::uint64_t /*offset*/, std::uint64_t /*bytes*/, bool /*is_write*/, Picos when) override {
    return {when, when + *latency_, when + *latency_};
  }

 private:
  Param<Picos> latency_{*this, "latency", 100ns, "Time for any access", assumed("RDRAM's page hit"), {{0ns, 1ms}}};
};

// Each bank keeps its last page open, and consecutive pages lie in consecutive banks. Latencies overlap; only the
// channel is contended. A transfer that runs into further pages opens them in the shadow of the first.
class Rdram final : public MemoryModel {
 public:
  explicit Rdram(const Config& config) : MemoryModel(config) {
    if (!std::has_single_bit(page_->count)) page_.reject("it must be a power of two");
    if (!std::has_single_bit(*banks_)) banks_.reject("it must be a power of two");
  }

  Transfer access(std::uint64_t offset, std::uint64_t bytes, bool is_write, Picos when) override {
    const std::uint64_t first_page = offset >> page_shift_;
    const Picos latency = open(first_page) ? *hit_latency_ : *miss_latency_;
    for (std::uint64_t page = first_page + 1; page << page_shift_ < offset + bytes; ++page) open(page);

    const Picos duration{static_cast<std::int64_t>((__uint128_t{bytes} * picos_per_mib_ + (1 << 20) - 1) >> 20)};
    const Calendar::Booking booking = channel_.book(when, duration);
    (is_write ? written_ : read_) += bytes;
    busy_ += duration.count();
    waited_ += (booking.start - when).count();
    return {booking.start, booking.start + latency, booking.end + latency};
  }

 private:
  // Says whether it was open already.
  bool open(std::uint64_t page) {
    const bool hit = std::exchange(open_pages_[page & (*banks_ - 1)], page) == page;
    ++(hit ? page_hits_ : page_misses_);
    return hit;
  }

  Param<Bandwidth> bandwidth_{
      *this, "bandwidth", 1600_MBps, "Peak rate of the channel", kPaper, {{1_MBps, 100000_GBps}}};
  Param<Picos> hit_latency_{*this,  "hit_latency", 100ns, "Time to the first word of an open page",
                            kPaper, {{0ns, 1ms}}};
  Param<Picos> miss_latency_{*this,  "miss_latency", 122ns, "Time to the first word of another page",
                             kPaper, {{0ns, 1ms}}};
  Param<Bytes> page_{*this, "page", 2_KiB, "Size of a page", assumed("typical of RDRAM"), {{64_B, 1_MiB}}};
  Param<std::uint32_t> banks_{*this,      "banks", 32, "Pages that can be open at once", assumed("typical of RDRAM"),
                              {{1, 4096}}};

  Counter page_hits_{*this, "page_hits", "Accesses to an open page"};
  Counter page_misses_{*this, "page_misses", "Accesses that had to open their page"};
  Counter read_{*this, "read_bytes", "Data read by caches and devices"};
  Counter written_{*this, "written_bytes", "Data written by caches and devices"};
  Counter busy_{*this, "busy_ps", "Time that the channel carried data"};
  Counter waited_{*this, "wait_ps", "Time that accesses waited for the channel"};

  const unsigned page_shift_ = std::countr_zero(page_->count);
  const std::uint64_t picos_per_mib_ = bandwidth_->time_for(1 << 20).count();  // Spares each access a division.
  std::vector<std::uint64_t> open_pages_ = std::vector<std::uint64_t>(*banks_, ~std::uint64_t{0});
  Calendar channel_;
};

const Registration<FixedLatency> kFixedLatency{"fixed", "One latency, and no limit on bandwidth"};
const Registration<Rdram> kRdram{"rdram", "Open pages in banks, behind one channel of limited bandwidth"};

}  // namespace
}  // namespace weir
