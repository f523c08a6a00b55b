#pragma once

#include <array>
#include <bit>
#include <cstdint>

// The steps of AES (FIPS 197) and of SHA-2 (FIPS 180-4) that Zkne, Zknd and Zknh have as instructions.
namespace weir::iss {

// One of SHA-2's functions. The last distance is a shift in a small sigma, and a rotation in a capital one.
struct Sigma {
  int first, second, third;
  bool shifts;

  template <typename T>
  constexpr T operator()(T x) const {
    return std::rotr(x, first) ^ std::rotr(x, second) ^ (shifts ? x >> third : std::rotr(x, third));
  }
};

namespace sha256 {
inline constexpr Sigma sig0{7, 18, 3, true}, sig1{17, 19, 10, true}, sum0{2, 13, 22, false}, sum1{6, 11, 25, false};
}
namespace sha512 {
inline constexpr Sigma sig0{1, 8, 7, true}, sig1{19, 61, 6, true}, sum0{28, 34, 39, false}, sum1{14, 18, 41, false};
}

constexpr uint64_t joined(uint32_t high, uint32_t low) { return uint64_t{high} << 32 | low; }

namespace aes {

// In GF(2^8).
constexpr uint8_t times(uint8_t a, uint8_t b) {
  uint8_t product = 0;
  for (; b != 0; b >>= 1, a = a << 1 ^ (a >> 7) * 0x1b) product ^= (b & 1) * a;
  return product;
}

// Encryption or decryption. A column of the state is a word, with its first row in the low byte.
struct Direction {
  std::array<uint8_t, 256> box{};
  std::array<uint32_t, 256> mixed{};  // what a byte of the first row adds to its column
  unsigned columns_per_row;           // by which ShiftRows moves each further row

  constexpr explicit Direction(bool encrypts) : columns_per_row(encrypts ? 1 : 3) {
    // The powers of 3 are all bytes but 0, and 0xf6 is its inverse.
    for (unsigned count = 0, byte = 0, inverse = 0; count < 256; ++count) {
      const auto x = static_cast<uint8_t>(inverse);
      const uint8_t image = x ^ std::rotl(x, 1) ^ std::rotl(x, 2) ^ std::rotl(x, 3) ^ std::rotl(x, 4) ^ 0x63;
      box[encrypts ? byte : image] = encrypts ? image : byte;
      for (unsigned row = 0; row < 4; ++row)
        mixed[byte] |= uint32_t{times(byte, (encrypts ? 0x03010102 : 0x0b0d090e) >> 8 * row)} << 8 * row;
      byte = count == 0 ? 1 : times(byte, 3);
      inverse = count == 0 ? 1 : times(inverse, 0xf6);
    }
  }

  // What the byte in that row of a column adds to the next state.
  constexpr uint32_t share(uint32_t column, unsigned row, bool mixes) const {
    const uint8_t byte = box[column >> 8 * row & 0xff];
    return std::rotl(mixes ? mixed[byte] : uint32_t{byte}, static_cast<int>(8 * row));
  }

  // The first two columns after a round, but for its key.
  constexpr uint64_t half_round(uint64_t low, uint64_t high, bool mixes) const {
    const std::array<uint64_t, 4> columns{low, low >> 32, high, high >> 32};
    std::array<uint32_t, 2> next{};
    for (unsigned column = 0; column < 2; ++column) {
      for (unsigned row = 0; row < 4; ++row)
        next[column] ^= share(columns[(column + row * columns_per_row) % 4], row, mixes);
    }
    return joined(next[1], next[0]);
  }

  constexpr uint32_t mix(uint32_t column) const {
    uint32_t result = 0;
    for (int at = 0; at < 32; at += 8) result ^= std::rotl(mixed[column >> at & 0xff], at);
    return result;
  }
};

inline constexpr Direction forward{true};
inline constexpr Direction inverse{false};

// This round number asks for SubWord alone, as keys of 256 bits need.
inline constexpr int kLastRoundNumber = 10;

constexpr uint64_t key_step(uint32_t word, unsigned round) {
  constexpr std::array<uint8_t, kLastRoundNumber + 1> kConstants{1, 2, 4, 8, 16, 32, 64, 128, 0x1b, 0x36, 0};
  if (round != kLastRoundNumber) word = std::rotr(word, 8);
  uint32_t result = kConstants[round];
  for (unsigned row = 0; row < 4; ++row) result ^= forward.share(word, row, false);
  return joined(result, result);
}

constexpr uint64_t next_key_words(uint64_t before, uint64_t earlier) {
  const uint32_t low = before >> 32 ^ earlier;
  return joined(low ^ earlier >> 32, low);
}

}  // namespace aes
}  // namespace weir::iss
