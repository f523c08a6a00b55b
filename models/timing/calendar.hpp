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

  Booking book(Picos earliest, Picos duration) {
    return book_if_first(earliest, duration) ? Booking{earliest, earliest + duration}
                                             : book_among_others(earliest, duration);
  }

  // The two halves of book(). Nearly every cache miss comes here, and most are the first in their window.
  bool book_if_first(Picos earliest, Picos duration) {
    const std::uint64_t number = static_cast<std::uint64_t>(earliest.count()) / kWindow.count();
    Window& kept = windows_[number % windows_.size()];
    const auto signed_number = static_cast<std::int64_t>(number);
    const bool fits = static_cast<std::uint64_t>(duration.count() - 1) < kWindow.count() - 1;
    if (kept.number >= signed_number || signed_number < full_until_ || !fits) [[unlikely]]
      return false;
    kept = {signed_number, duration};
    return true;
  }
  Booking book_among_others(Picos earliest, Picos duration);

 private:
  struct Window {
    std::int64_t number = 0;
    Picos used{0};
  };

  // The most recent 33 us. An older window that is asked for again counts as empty.
  std::array<Window, 512> windows_{};
  // The latest run of full windows, which may be longer than the ring.
  std::int64_t full_from_ = 0;
  std::int64_t full_until_ = 0;
};

}  // namespace weir
