#pragma once

#include <bit>
#include <cstdint>

// What Zbc, Zbkb and Zbkx do with bits.
namespace weir::iss {

// The whole product of two polynomials over GF(2).
constexpr __uint128_t carryless_product(uint64_t a, uint64_t b) {
  __uint128_t product = 0;
  for (; b != 0; b &= b - 1) product ^= __uint128_t{a} << std::countr_zero(b);
  return product;
}

// Trades the bits of `mask` with those that lie `distance` above them.
constexpr uint64_t trade_bits(uint64_t value, uint64_t mask, unsigned distance) {
  const uint64_t differ = (value ^ value >> distance) & mask;
  return value ^ differ ^ differ << distance;
}

constexpr uint64_t reverse_each_byte(uint64_t value) {
  constexpr uint64_t kEach = 0x0101010101010101;
  return trade_bits(trade_bits(trade_bits(value, 0x55 * kEach, 1), 0x33 * kEach, 2), 0x0f * kEach, 4);
}

// The low half of a word goes to the even bits, and the high half to the odd ones. And back.
constexpr uint32_t interleave(uint32_t word) {
  return trade_bits(trade_bits(trade_bits(trade_bits(word, 0xff00, 8), 0x00f000f0, 4), 0x0c0c0c0c, 2), 0x22222222, 1);
}
constexpr uint32_t deinterleave(uint32_t word) {
  return trade_bits(trade_bits(trade_bits(trade_bits(word, 0x22222222, 1), 0x0c0c0c0c, 2), 0x00f000f0, 4), 0xff00, 8);
}

// Each field of `indices` becomes the field of `table` that it names, or 0 if there is none.
template <unsigned Bits, typename X>
constexpr X look_up_fields(X table, X indices) {
  constexpr X kMask = (1U << Bits) - 1;
  X result = 0;
  for (unsigned at = 0; at < 8 * sizeof(X); at += Bits) {
    const X from = (indices >> at & kMask) * Bits;
    if (from < 8 * sizeof(X)) result |= (table >> from & kMask) << at;
  }
  return result;
}

}  // namespace weir::iss
