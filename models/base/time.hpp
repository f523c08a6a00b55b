#pragma once

#include <chrono>
#include <cstdint>

namespace weir {

// Simulated time: both instants (since the start) and spans. It reaches about 106 days.
using Picos = std::chrono::duration<std::int64_t, std::pico>;
using Cycles = std::uint64_t;
using namespace std::chrono_literals;

inline constexpr Picos kNever = Picos::max();
inline constexpr std::uint64_t kPicosPerSecond = 1'000'000'000'000;

struct Frequency {
  std::uint64_t hertz = 0;
  auto operator<=>(const Frequency&) const = default;
};

// Converts between cycles and time without drift, also when the period is no whole number of picoseconds.
class Clock {
 public:
  explicit constexpr Clock(Frequency rate)
      : hertz_(rate.hertz),
        period_(kPicosPerSecond % hertz_ == 0 ? kPicosPerSecond / hertz_ : 0),
        reciprocal_(period_ != 0 ? UINT64_MAX / period_ : 0) {}

  // The first picosecond by which `cycles` cycles have passed.
  constexpr Picos time_of(Cycles cycles) const {
    if (period_ != 0) return Picos(cycles * period_);
    return Picos(static_cast<std::int64_t>((Wide{cycles} * kPicosPerSecond + hertz_ - 1) / hertz_));
  }

  // The whole cycles that have passed by `time`.
  constexpr Cycles cycles_in(Picos time) const {
    const auto picos = static_cast<std::uint64_t>(time.count());
    if (period_ == 0) return static_cast<Cycles>(Wide{picos} * hertz_ / kPicosPerSecond);
    const auto estimate = static_cast<Cycles>(Wide{picos} * reciprocal_ >> 64);  // short by one at most
    return picos - estimate * period_ < period_ ? estimate : estimate + 1;
  }

  // The fewest cycles whose time_of() is at least `time`.
  constexpr Cycles cycles_covering(Picos time) const { return time <= Picos{0} ? 0 : cycles_in(time - Picos{1}) + 1; }

  constexpr Frequency frequency() const { return {hertz_}; }

 private:
  using Wide = __uint128_t;

  std::uint64_t hertz_;
  std::uint64_t period_;      // 0 if it is not whole
  std::uint64_t reciprocal_;  // spares every cache miss a division
};

}  // namespace weir
