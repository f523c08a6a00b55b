// Counts, and takes and frees a lock, with nobody to contend with.
#include <stdatomic.h>
#include <stdio.h>

#ifndef SCALE
#define SCALE 10
#endif

static atomic_uint counter;
static atomic_uint lock;

int main(void) {
  for (unsigned i = 0; i < 400000U * SCALE; i++) {
    unsigned is_held = 0;
    while (!atomic_compare_exchange_weak(&lock, &is_held, 1)) is_held = 0;
    atomic_fetch_add(&counter, i);
    atomic_store(&lock, 0);
  }
  printf("atomics %08x\n", atomic_load(&counter));
  return 0;
}
