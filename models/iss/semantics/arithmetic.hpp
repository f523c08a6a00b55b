#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <type_traits>

// Integer operations that C++ lacks, or leaves undefined where RISC-V does not.
namespace weir::iss {

template <typename A, typename B>
constexpr auto high_product(A a, B b) {
  return static_cast<__uint128_t>(a) * static_cast<__uint128_t>(b) >> 8 * sizeof(A);
}

template <typename T>
constexpr bool division_overflows(T a, T b) {
  return std::is_signed_v<T> && a == std::numeric_limits<T>::min() && b == static_cast<T>(-1);
}

template <typename T>
constexpr T quotient(T a, T b) {
  if (b == 0) return static_cast<T>(-1);
  return division_overflows(a, b) ? a : a / b;
}

template <typename T>
constexpr T remainder_of(T a, T b) {
  if (b == 0) return a;
  return division_overflows(a, b) ? 0 : a % b;
}

constexpr uint64_t fill_nonzero_bytes(uint64_t value) {
  constexpr uint64_t kLowSeven = 0x7f7f7f7f7f7f7f7f;
  const uint64_t top_bits = (((value & kLowSeven) + kLowSeven) | value) & ~kLowSeven;
  return (top_bits >> 7) * 0xff;
}

struct Second {
  auto operator()(auto /*first*/, auto second) const { return second; }
};
struct NotSecond {
  auto operator()(auto /*first*/, auto second) const { return ~second; }
};
struct Lesser {
  auto operator()(auto first, auto second) const { return std::min(first, second); }
};
struct Greater {
  auto operator()(auto first, auto second) const { return std::max(first, second); }
};

}  // namespace weir::iss
