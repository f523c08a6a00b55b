// Counts the cycles of a program's main(), and prints them after its output. It uses the UART only when the count has
// ended, since devices differ from board to board.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define UART (*(volatile uint8_t*)0x10000000)
#define FINISHER (*(volatile uint32_t*)0x100000)
#define FINISHER_PASS 0x5555

static char text[4096];
static size_t length;

static int keep(char letter, FILE* file) {
  (void)file;
  if (length == sizeof text - 1) return EOF;
  text[length++] = letter;
  return (unsigned char)letter;
}

static FILE console = FDEV_SETUP_STREAM(keep, NULL, NULL, _FDEV_SETUP_WRITE);  // NOLINT(misc-non-copyable-objects)
FILE* const stdout = &console;
FILE* const stderr = &console;

static uint32_t cycles(void) {
  unsigned long count;
  __asm__ volatile(".insn i 0x73, 2, %0, x0, -0x500" : "=r"(count) : : "memory");  // mcycle
  return count;
}

static _Noreturn void finish(int status, uint32_t taken) {
  printf("status %d\ncycles %lu\n", status, (unsigned long)taken);
  for (size_t i = 0; i <= length; i++) UART = text[i];
  for (;;) FINISHER = FINISHER_PASS;
}

void abort(void) { finish(EXIT_FAILURE, 0); }

int __real_main(int count, char** arguments);  // NOLINT(bugprone-reserved-identifier): the linker's name

int __wrap_main(int count, char** arguments) {  // NOLINT(bugprone-reserved-identifier): the linker's name
#ifdef COUNTERS_START_STOPPED
  __asm__ volatile(".insn i 0x73, 1, x0, x0, 0x320");  // mcountinhibit
#endif
  const uint32_t start = cycles();
  const int status = __real_main(count, arguments);
  finish(status, cycles() - start);
}
