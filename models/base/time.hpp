#pragma once

#include <chrono>
#include <cstdint>
#include <numeric>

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
        picos_(kPicosPerSecond / std::gcd(kPicosPerSecond, hertz_)),
        cycles_(hertz_ / std::gcd(kPicosPerSecond, hertz_)) {}

  // The first picosecond by which `cycles` cycles have passed.
  constexpr Picos time_of(Cycles cycles) const {
    if (cycles_.value == 1) return Picos(cycles * picos_.value);
    return Picos(cycles_.divide(Wide{cycles} * picos_.value + cycles_.value - 1));
  }

  // The whole cycles that have passed by `time`.
  constexpr Cycles cycles_in(Picos time) const {
    const auto picos = static_cast<std::uint64_t>(time.count());
    return cycles_.value == 1 ? picos_.divide(picos) : picos_.divide(Wide{picos} * cycles_.value);
  }

  // The fewest cycles whose time_of() is at least `time`.
  constexpr Cycles cycles_covering(Picos time) const { return time <= Picos{0} ? 0 : cycles_in(time - Picos{1}) + 1; }

  // In picoseconds.
  constexpr bool has_whole_period() const { return cycles_.value == 1; }
  constexpr Frequency frequency() const { return {hertz_}; }

 private:
  using Wide = __uint128_t;

  // Spares every cache miss a division.
  struct Divisor {
    explicit constexpr Divisor(std::uint64_t divisor) : value(divisor), reciprocal(UINT64_MAX / divisor) {}

    constexpr std::uint64_t divide(std::uint64_t number) const {
      const auto estimate = static_cast<std::uint64_t>(Wide{number} * reciprocal >> 64);  // short by one at most
      return number - estimate * value < value ? estimate : estimate + 1;
    }
    constexpr std::uint64_t divide(Wide number) const {
      return number >> 64 == 0 ? divide(static_cast<std::uint64_t>(number))
                               : static_cast<std::uint64_t>(number / value);
    }

    std::uint64_t value;
    std::uint64_t reciprocal;
  };

  std::uint64_t hertz_;
  // So many picoseconds are so many cycles.
  Divisor picos_;
  Divisor cycles_;
};

}  // namespace weir
