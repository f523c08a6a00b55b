#include "blowfish.h"

#include <stdbool.h>

struct halves {
  uint32_t left;
  uint32_t right;
};

static inline uint32_t swap_bytes(uint32_t word) {
  word = (word & 0x00ff00ff) << 8 | (word >> 8 & 0x00ff00ff);
  return word << 16 | word >> 16;
}

static inline uint32_t scramble(const struct blowfish* cipher, uint32_t half) {
  const uint32_t* first = cipher->words + kBlowfishSubkeys;
  const uint32_t* third = first + 2 * 256;
  // Two bases put every S-box within reach of a load's offset.
  __asm__("" : "+r"(first), "+r"(third));
  return ((first[half >> 24] + (first + 256)[half >> 16 & 0xff]) ^ third[half >> 8 & 0xff]) +
         (third + 256)[half & 0xff];
}

// Decryption takes the subkeys in reverse.
__attribute__((always_inline)) static inline struct halves run_rounds(const struct blowfish* cipher,
                                                                      struct halves block, bool decrypts) {
  const uint32_t* subkey = cipher->words + (decrypts ? kBlowfishSubkeys - 1 : 0);
  const ptrdiff_t step = decrypts ? -1 : 1;
  block.left ^= subkey[0];
#pragma GCC unroll 16
  for (ptrdiff_t round = 1; round <= kBlowfishRounds; round++)
    block = (struct halves){block.right ^ subkey[round * step] ^ scramble(cipher, block.left), block.left};
  return (struct halves){block.right ^ subkey[(kBlowfishRounds + 1) * step], block.left};
}

void blowfish_set_key(struct blowfish* cipher, const uint8_t* key, size_t length) {
  for (size_t i = 0; i < kBlowfishWords; i++) cipher->words[i] = kFractionOfPi[i];
  for (size_t i = 0; i < 4 * kBlowfishSubkeys; i++)
    cipher->words[i / 4] ^= (uint32_t)key[i % length] << (24 - i % 4 * 8);
  struct halves block = {0, 0};
  for (size_t i = 0; i < kBlowfishWords; i += 2) {
    block = run_rounds(cipher, block, false);
    cipher->words[i] = block.left;
    cipher->words[i + 1] = block.right;
  }
}

void blowfish_decrypt(const struct blowfish* cipher, struct blowfish_block previous, const struct blowfish_block* in,
                      struct blowfish_block* out, size_t blocks) {
  for (size_t i = 0; i < blocks; i++) {
    const struct blowfish_block secret = in[i];
    const struct halves plain =
        run_rounds(cipher, (struct halves){swap_bytes(secret.halves[0]), swap_bytes(secret.halves[1])}, true);
    out[i].halves[0] = swap_bytes(plain.left) ^ previous.halves[0];
    out[i].halves[1] = swap_bytes(plain.right) ^ previous.halves[1];
    previous = secret;
  }
}
