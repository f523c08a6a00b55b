#pragma once

#include <bit>
#include <utility>
#include <vector>

#include "base/param.hpp"
#include "timing/calendar.hpp"
#include "timing/memory_model.hpp"

namespace weir {

// Each bank keeps its last page open, and consecutive pages lie in consecutive banks. Latencies overlap; only the
// channel is contended. A transfer that runs into further pages opens them in the shadow of the first.
class Rdram final : public MemoryModel {
 public:
  explicit Rdram(const Config& config);

  [[gnu::always_inline]] Transfer access(std::uint64_t offset, std::uint64_t bytes, bool is_write,
                                         Picos when) override {
    const std::uint64_t page = offset >> page_shift_;
    // Hits and misses alternate at random, so nothing branches on them.
    const Picos latency = *miss_latency_ + (*hit_latency_ - *miss_latency_) * open(page);
    if (bytes != last_bytes_ || (offset + bytes - 1) >> page_shift_ != page) [[unlikely]]
      prepare_for(offset, bytes);
    (is_write ? written_ : read_) += bytes;
    busy_ += duration_.count();
    const Calendar::Booking booking = channel_.book(when, duration_);
    if (booking.start != when) waited_ += (booking.start - when).count();
    return {booking.start, booking.start + latency, booking.end + latency};
  }

 private:
  // Unlike a cache's next miss, an access may be of another size than the last, and span pages.
  [[gnu::noinline]] void prepare_for(std::uint64_t offset, std::uint64_t bytes);

  // Gives 1 if it was open already.
  int open(std::uint64_t page) {
    const int hit = std::exchange(open_pages_[page & (*banks_ - 1)], page) == page ? 1 : 0;
    page_hits_ += hit;
    page_misses_ += 1 - hit;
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
  std::uint64_t last_bytes_ = 0;
  Picos duration_{0};  // for which last_bytes_ take the channel
  Calendar channel_;
};

}  // namespace weir
