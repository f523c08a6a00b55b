#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/time.hpp"

namespace weir {

struct Bytes {
  std::uint64_t count = 0;
  auto operator<=>(const Bytes&) const = default;
};

struct Bandwidth {
  std::uint64_t bits_per_second = 0;
  auto operator<=>(const Bandwidth&) const = default;

  // Rounded up to a picosecond.
  constexpr Picos time_for(std::uint64_t bytes) const {
    const __uint128_t scaled = __uint128_t{bytes} * 8 * kPicosPerSecond + bits_per_second - 1;
    // A packet's time needs no slow division of 128 bits.
    return Picos(static_cast<std::int64_t>(scaled >> 64 == 0 ? static_cast<std::uint64_t>(scaled) / bits_per_second
                                                             : scaled / bits_per_second));
  }
};

// NOLINTBEGIN(google-runtime-int): literal operators must take this type.
constexpr Bytes operator""_B(unsigned long long n) { return {n}; }
constexpr Bytes operator""_KiB(unsigned long long n) { return {n << 10}; }
constexpr Bytes operator""_MiB(unsigned long long n) { return {n << 20}; }
constexpr Bytes operator""_GiB(unsigned long long n) { return {n << 30}; }
constexpr Frequency operator""_kHz(unsigned long long n) { return {n * 1'000}; }
constexpr Frequency operator""_MHz(unsigned long long n) { return {n * 1'000'000}; }
constexpr Frequency operator""_GHz(unsigned long long n) { return {n * 1'000'000'000}; }
constexpr Bandwidth operator""_MBps(unsigned long long n) { return {n * 8'000'000}; }
constexpr Bandwidth operator""_GBps(unsigned long long n) { return {n * 8'000'000'000}; }
// NOLINTEND(google-runtime-int)

// How a type of parameter is read and written. parse() throws an InputError that names the cause.
template <class T>
struct Quantity {
  static const char* const kUnit;
  static T parse(std::string_view text);
  static std::string format(const T& value);
};

#define WEIR_DECLARE_QUANTITY(T)          \
  template <>                             \
  const char* const Quantity<T>::kUnit;   \
  template <>                             \
  T Quantity<T>::parse(std::string_view); \
  template <>                             \
  std::string Quantity<T>::format(const T&)

WEIR_DECLARE_QUANTITY(bool);
WEIR_DECLARE_QUANTITY(std::int64_t);
WEIR_DECLARE_QUANTITY(std::uint32_t);
WEIR_DECLARE_QUANTITY(std::uint64_t);
WEIR_DECLARE_QUANTITY(double);
WEIR_DECLARE_QUANTITY(std::string);
WEIR_DECLARE_QUANTITY(Picos);
WEIR_DECLARE_QUANTITY(Bytes);
WEIR_DECLARE_QUANTITY(Frequency);
WEIR_DECLARE_QUANTITY(Bandwidth);
#undef WEIR_DECLARE_QUANTITY

// For people, to four digits: "412.3 us".
std::string rounded(Picos time);

}  // namespace weir
