#include "md5.h"

#include <string.h>

typedef uint32_t __attribute__((may_alias)) message_word;

// floor(2^32 * |sin(i + 1)|)
static const uint32_t kSines[64] = {
    0xd76aa478, 0xe8c7b756, 0x242070db, 0xc1bdceee, 0xf57c0faf, 0x4787c62a, 0xa8304613, 0xfd469501,
    0x698098d8, 0x8b44f7af, 0xffff5bb1, 0x895cd7be, 0x6b901122, 0xfd987193, 0xa679438e, 0x49b40821,
    0xf61e2562, 0xc040b340, 0x265e5a51, 0xe9b6c7aa, 0xd62f105d, 0x02441453, 0xd8a1e681, 0xe7d3fbc8,
    0x21e1cde6, 0xc33707d6, 0xf4d50d87, 0x455a14ed, 0xa9e3e905, 0xfcefa3f8, 0x676f02d9, 0x8d2a4c8a,
    0xfffa3942, 0x8771f681, 0x6d9d6122, 0xfde5380c, 0xa4beea44, 0x4bdecfa9, 0xf6bb4b60, 0xbebfbc70,
    0x289b7ec6, 0xeaa127fa, 0xd4ef3085, 0x04881d05, 0xd9d4d039, 0xe6db99e5, 0x1fa27cf8, 0xc4ac5665,
    0xf4292244, 0x432aff97, 0xab9423a7, 0xfc93a039, 0x655b59c3, 0x8f0ccc92, 0xffeff47d, 0x85845dd1,
    0x6fa87e4f, 0xfe2ce6e0, 0xa3014314, 0x4e0811a1, 0xf7537e82, 0xbd3af235, 0x2ad7d2bb, 0xeb86d391};

static const uint8_t kRotations[4][4] = {{7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}};

// Each round takes the words of a block from the first, in strides.
static const uint8_t kFirstWord[4] = {0, 1, 5, 0};
static const uint8_t kWordStride[4] = {1, 5, 3, 7};

// F, G, H and I, in the forms that take the fewest instructions.
static inline uint32_t round_function(unsigned round, uint32_t b, uint32_t c, uint32_t d) {
  if (round == 0) return d ^ (b & (c ^ d));
  if (round == 1) return c ^ (d & (b ^ c));
  return round == 2 ? b ^ c ^ d : c ^ (b | ~d);
}

// Unrolled, it still fits the switch's instruction cache. Scheduling before registers are allocated would spill them.
__attribute__((optimize("no-schedule-insns"))) static void hash_blocks(struct md5_digest* state,
                                                                       const message_word* words, size_t blocks) {
  struct md5_digest sum = *state;
  for (; blocks != 0; blocks--, words += kMd5BlockBytes / 4) {
    // Hides the table's values from the compiler: loading one takes one instruction, and building it two.
    const uint32_t* sines = kSines;
    __asm__ volatile("" : "+r"(sines));
    uint32_t a = sum.words[0], b = sum.words[1], c = sum.words[2], d = sum.words[3];
#pragma GCC unroll 64
    for (unsigned step = 0; step < 64; step++) {
      const unsigned round = step / 16;
      const unsigned rotation = kRotations[round][step % 4];
      const uint32_t word = words[(kFirstWord[round] + kWordStride[round] * step) % 16];
      const uint32_t mixed = a + round_function(round, b, c, d) + sines[step] + word;
      a = d;
      d = c;
      c = b;
      b += mixed << rotation | mixed >> (32 - rotation);
    }
    sum = (struct md5_digest){{sum.words[0] + a, sum.words[1] + b, sum.words[2] + c, sum.words[3] + d}};
  }
  *state = sum;
}

void md5_init(struct md5* md5) {
  md5->state = (struct md5_digest){{0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476}};
  md5->length = 0;
}

void md5_feed(struct md5* md5, const void* data, size_t count) {
  for (const char* bytes = data; count != 0;) {
    const size_t held = md5->length % kMd5BlockBytes;
    size_t taken = count - count % kMd5BlockBytes;
    if (held == 0 && taken != 0 && (uintptr_t)bytes % sizeof(message_word) == 0) {
      hash_blocks(&md5->state, (const message_word*)bytes, taken / kMd5BlockBytes);
    } else {
      taken = count < kMd5BlockBytes - held ? count : kMd5BlockBytes - held;
      memcpy((char*)md5->held + held, bytes, taken);
      if (held + taken == kMd5BlockBytes) hash_blocks(&md5->state, md5->held, 1);
    }
    md5->length += taken;
    bytes += taken;
    count -= taken;
  }
}

struct md5_digest md5_finish(struct md5* md5) {
  static const uint8_t kPadding[kMd5BlockBytes] = {0x80};
  const uint64_t bits = 8 * md5->length;
  md5_feed(md5, kPadding, kMd5BlockBytes - (md5->length + sizeof bits) % kMd5BlockBytes);
  md5_feed(md5, &bits, sizeof bits);
  return md5->state;
}
