// Mistakes that only the compiler's sanitizers find. The request is "+name" for one, or "-" for all the correct twins.
#include <limits.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define TRIAL __attribute__((noinline)) static void

static volatile int sink, one = 1;
char table[13];

static void fill(volatile char* bytes, int count) {
  for (int i = 0; i < count; i++) bytes[i] = 'x';  // fill
}
static void (*volatile filler)(volatile char*, int) = fill;

// NOLINTBEGIN(clang-analyzer-core.*): they are on purpose.
TRIAL overflow(int wrong) { sink = INT_MAX - one + 2 * wrong; }  // overflow
TRIAL shift(int wrong) { sink = one << (3 + 29 * wrong); }       // shift
TRIAL divide(int wrong) { sink = 5 / (one - wrong); }            // divide
// NOLINTEND(clang-analyzer-core.*)

TRIAL misaligned(int wrong) {
  static int words[2], *volatile start = words;
  sink = *(int*)((char*)start + wrong);  // misaligned
}

TRIAL local(int wrong) {
  char bytes[10];
  filler(bytes, 10 + wrong);  // local
}

TRIAL variable_length(int wrong) {
  char bytes[20 + one];
  filler(bytes, 21 + wrong);  // variable_length
}

TRIAL global(int wrong) { filler(table, 13 + wrong); }  // global

TRIAL heap(int wrong) {
  char* block = malloc(7);
  filler(block, 7 + wrong);  // heap
  free(block);
}

TRIAL smash(int wrong) {
  char bytes[16];
  filler(bytes, 16 + 4 * wrong);
}  // smash

static void try_all(const char* request){
#define TRY(name) \
  if (request[0] == '-' || strcmp(request + 1, #name) == 0) name(request[0] == '+');
    TRY(overflow) TRY(shift) TRY(divide) TRY(misaligned) TRY(local) TRY(variable_length) TRY(global) TRY(heap)
        TRY(smash)}

#ifdef IN_handler
#include <weir/handler.h>

WEIR_PACKET_HANDLER(try, const char* message, uint32_t length) {
  char request[32] = "";
  try_all(memcpy(request, message, length));
}
#else
int main(int argc, char** argv) {
  try_all(argv[argc - 1]);
}
#endif
