// Code that has run often, and so is translated and chained, is replaced by this hart and then by another.
#include <stdatomic.h>

#include "code_buffer.h"

enum { VERSIONS = 8, CALLS = 300 };

static _Alignas(4096) char pages[2 * 4096];
static atomic_int wanted, written;

static uintptr_t adder(void) { return (uintptr_t)pages + 4096; }

static void check_version(int amount) {
  RUN("fence.i");
  int sum = 0;
  for (int i = 0; i < CALLS; i++) sum = call((uintptr_t)pages, sum);
  CHECK(sum == amount * CALLS);
}

void other_hart(uintptr_t id) {
  for (int version = 1; version <= VERSIONS; version++) {
    while (wanted != version) continue;
    put_adder(adder(), 100 * id + version);
    written = version;
  }
}

int main(void) {
  *(volatile uint32_t*)pages = 0x0000106f;  // j adder, a direct jump to the next page
  for (int version = 1; version <= VERSIONS; version++) {
    put_adder(adder(), version % 3);  // old versions come back
    check_version(version % 3);
    wanted = version;
    while (written != version) continue;
    check_version(100 + version);
  }
  return 0;
}
