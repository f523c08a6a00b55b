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

  Transfer access(std::uint64_t offset, std::uint64_t bytes, bool is_write, Picos when) override;

  // The steps of access(), for a cache that has worked out the rest beforehand.
  bool has_pages_for(std::uint64_t line_bytes) const { return line_bytes <= page_->count; }
  Picos duration_of(std::uint64_t bytes) const;
  Picos latency(bool is_open) const { return is_open ? *hit_latency_ : *miss_latency_; }

  // Says whether it was open already. Hits and misses alternate at random, so nothing should branch on that.
  bool open(std::uint64_t offset) {
    const std::uint64_t page = offset >> page_shift_;
    const bool is_open = std::exchange(open_pages_[page & bank_mask_], page) == page;
    ++openings_;
    page_hits_ += is_open ? 1 : 0;
    return is_open;
  }

  Calendar::Booking transfer(std::uint64_t bytes, bool is_write, Picos duration, Picos when) {
    (is_write ? written_ : read_) += bytes;
    busy_ += duration.count();
    const Calendar::Booking booking = channel_.book(when, duration);
    waited_ += (booking.start - when).count();
    return booking;
  }

 private:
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
  Counter page_misses_{*this, "page_misses", "Accesses that had to open their page",
                       [this] { return openings_ - page_hits_.value(); }};
  Counter read_{*this, "read_bytes", "Data read by caches and devices"};
  Counter written_{*this, "written_bytes", "Data written by caches and devices"};
  Counter busy_{*this, "busy_ps", "Time that the channel carried data"};
  Counter waited_{*this, "wait_ps", "Time that accesses waited for the channel"};

  const unsigned page_shift_ = std::countr_zero(page_->count);
  const std::uint64_t picos_per_mib_ = bandwidth_->time_for(1 << 20).count();  // Spares each access a division.
  std::vector<std::uint64_t> open_pages_ = std::vector<std::uint64_t>(*banks_, ~std::uint64_t{0});
  const std::uint64_t bank_mask_ = *banks_ - 1;
  std::uint64_t openings_ = 0;
  Calendar channel_;
};

}  // namespace weir
