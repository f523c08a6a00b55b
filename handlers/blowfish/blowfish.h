// Blowfish, as Schneier's paper of 1993 defines it, for a little-endian machine.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum {
  kBlowfishRounds = 16,
  kBlowfishSubkeys = kBlowfishRounds + 2,
  kBlowfishWords = kBlowfishSubkeys + 4 * 256,
  kBlowfishLongestKey = 56,
};

// The subkeys, and then the four S-boxes.
struct blowfish {
  uint32_t words[kBlowfishWords];
};

// Eight bytes as they lie in memory.
struct __attribute__((may_alias)) blowfish_block {
  uint32_t halves[2];
};

extern const uint32_t kFractionOfPi[kBlowfishWords];

void blowfish_set_key(struct blowfish* cipher, const uint8_t* key, size_t length);

// In CBC mode. `previous` is the block of ciphertext before these, or the initial vector.
void blowfish_decrypt(const struct blowfish* cipher, struct blowfish_block previous, const struct blowfish_block* in,
                      struct blowfish_block* out, size_t blocks);
