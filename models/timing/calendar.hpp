#pragma once

#include <array>
#include <cstdint>

#include "base/time.hpp"

namespace weir {

// The capacity of a resource that cores and DMA share. Some book ahead, so a request may come after a later one;
// booking in short windows lets it use the earlier gap, where a "busy until" time would put it last.
// Order within a window is not kept, so a wait can be up to one window too short. The sustained rate is exact.
class Calendar {
 public:
  static constexpr Picos kWindow = 64ns;

  struct Booking {
    Picos start;
    Picos end;
  };

  // Nearly every cache miss comes here, and most fit in their window.
  Booking book(Picos earliest, Picos duration) {
    const auto number = static_cast<std::int64_t>(static_cast<std::uint64_t>(earliest.count()) / kWindow.count());
    Window& kept = windows_[static_cast<std::uint64_t>(number) % windows_.size()];
    const Picos used = kept.number == number ? kept.used : Picos{0};
    if (kept.number > number || number < full_until_ || duration <= Picos{0} || duration >= kWindow - used) [[unlikely]]
      return book_across_windows(earliest, duration);
    kept = {number, used + duration};
    const Picos start = std::max(earliest, number * kWindow + used);
    return {start, start + duration};
  }

 private:
  [[gnu::noinline]] Booking book_across_windows(Picos earliest, Picos duration);

  struct Window {
    std::int64_t number = 0;
    Picos used{0};
  };

  // The latest run of full windows, which may be longer than the ring.
  std::int64_t full_from_ = 0;
  std::int64_t full_until_ = 0;
  // The most recent 33 us. An older window that is asked for again counts as empty.
  std::array<Window, 512> windows_{};
};

}  // namespace weir
