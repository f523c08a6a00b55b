// A process's memory: the far ends of a large array, heap and stack. The exit code is a line.
#include <stdint.h>
#include <stdlib.h>

#define CHECK(condition) ((condition) ? (void)0 : exit(__LINE__))

static volatile uint8_t table[300 << 20];

static void large_things(void) {
  volatile uint8_t frame[6 << 20];
  volatile uint8_t* heap = calloc(400, 1 << 20);
  void* volatile too_much = malloc(400 << 20);
  CHECK(heap != NULL && too_much == NULL);
  table[sizeof table - 1] = frame[0] = heap[(400 << 20) - 1] = 1;
  CHECK(table[0] == 0 && heap[0] == 0 && table[sizeof table - 1] + frame[0] == 2);
  free((void*)heap);
}

int main(void) {
  large_things();
  return 0;
}
