#include "timing/calendar.hpp"

#include <algorithm>

namespace weir {

Calendar::Booking Calendar::book_across_windows(Picos earliest, Picos duration) {
  Booking booking{kNever, earliest};
  Picos left = duration;
  for (std::int64_t number = earliest / kWindow; left > Picos{0}; ++number) {
    if (full_from_ <= number && number < full_until_) number = full_until_;
    Window& kept = windows_[static_cast<std::uint64_t>(number) % windows_.size()];
    const Picos used = kept.number == number ? kept.used : Picos{0};
    const Picos taken = std::min(left, kWindow - used);
    if (kept.number <= number) kept = {number, used + taken};

    if (taken > Picos{0}) {
      booking.end = std::max(booking.end, number * kWindow + used);
      booking.start = std::min(booking.start, booking.end);
      booking.end += taken;
      left -= taken;
    }
    if (used + taken == kWindow && number >= full_until_) {
      if (number > full_until_) full_from_ = number;
      full_until_ = number + 1;
    }
  }
  booking.start = std::min(booking.start, booking.end);
  return booking;
}

}  // namespace weir
