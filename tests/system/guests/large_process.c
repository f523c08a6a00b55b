// Uses the far ends of a large array, heap and stack.
#include <stdint.h>
#include <unistd.h>

static volatile uint8_t table[300 << 20];

int main(void) {
  volatile uint8_t frame[6 << 20];
  volatile uint8_t* heap = sbrk(400 << 20);
  if (heap == (void*)-1 || sbrk(400 << 20) != (void*)-1) return 1;
  table[sizeof table - 1] = frame[0] = heap[(400 << 20) - 1] = 1;
  return table[0] + heap[0] + table[sizeof table - 1] + frame[0] - 2;
}
