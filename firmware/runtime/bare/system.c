// A bare program's start, arguments and heap. Semihosting tells how much RAM there is.
#include <errno.h>
#include <limits.h>
#include <semihost.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <weir/abi/boot.h>

#include "../libc/posix.h"

const struct weir_image_stamp weir_image_stamp = {WEIR_ABI_VERSION, WEIR_IMAGE_BARE};

// NOLINTBEGIN(bugprone-reserved-identifier): picolibc and the link script have these names.
extern char __data_source[], __data_start[], __data_end[], __bss_start[], __bss_end[], __heap_start[];
void __libc_init_array(void);
// NOLINTEND(bugprone-reserved-identifier)
uintptr_t sys_semihost(uintptr_t operation, uintptr_t parameter);
int main(int argc, char** argv, char** environment);

uintptr_t weir_end_of_ram(void) {
  enum { SYS_HEAPINFO = 0x16, STACK_ALIGNMENT = 16 };
  struct sys_semihost_block bounds = {0};
  const struct sys_semihost_block* pointer = &bounds;
  sys_semihost(SYS_HEAPINFO, (uintptr_t)&pointer);
  // RAM can go on past the last address of RV32.
  const uintptr_t end = (uintptr_t)bounds.stack_base;
  return (end > (uintptr_t)__heap_start ? end : UINTPTR_MAX) & -(uintptr_t)STACK_ALIGNMENT;
}

// The stack is left 1 MiB, or a quarter of a small RAM.
static uintptr_t heap_bytes(void) {
  const uintptr_t free_bytes = weir_end_of_ram() - (uintptr_t)__heap_start, stack_bytes = 1 << 20;
  return free_bytes - (free_bytes / 4 < stack_bytes ? free_bytes / 4 : stack_bytes);
}

REPLACEABLE void* sbrk(ptrdiff_t bytes) {
  static uintptr_t used, room;
  if (room == 0) room = heap_bytes();
  if (bytes < 0 ? -(uintptr_t)bytes > used : (uintptr_t)bytes > room - used) {
    errno = ENOMEM;
    return (void*)-1;
  }
  used += bytes;
  return __heap_start + used - bytes;
}

REPLACEABLE pid_t getpid(void) { return 1; }

// Copies the word that `line` starts with, and returns what follows it. Between double quotes, a word may hold spaces,
// and two quotes stand for one.
static const char* take_word(const char* line, char* word) {
  const char last = *line == '"' ? *line++ : ' ';
  while (*line != '\0') {
    if (*line == last && (*++line != '"' || last == ' ')) break;
    *word++ = *line++;
  }
  *word = '\0';
  return line;
}

// Not inlined, so that no pointer into the heap stays in its caller's registers, where it would hide a leak.
__attribute__((noinline)) static int take_words(const char* line, char* word, char** argv) {
  int count = 0;
  for (; *(line += strspn(line, " ")) != '\0'; word += strlen(word) + 1) {
    line = take_word(line, word);
    argv[count++] = word;
  }
  argv[count] = NULL;
  return count;
}

static void complain(const char* text) { weir_posix_write(STDERR_FILENO, text, strlen(text)); }

_Noreturn void weir_start(void) {
  memcpy(__data_start, __data_source, __data_end - __data_start);
  memset(__bss_start, 0, __bss_end - __bss_start);

  // The heap is still empty, so the command line can land there, whatever its length.
  const char* line = __heap_start;
  const uintptr_t room = heap_bytes() / 8;
  if (sys_semihost_get_cmdline(__heap_start, room < INT_MAX ? (int)room : INT_MAX) != 0) {
    complain("the arguments do not fit in RAM\n");
    _exit(2);
  }
  size_t length = 0, spaces = 0;
  for (; line[length] != '\0'; length++) spaces += line[length] == ' ' || line[length] == '"';
  char words[length + 1], name[] = "program-name";
  char* argv[spaces + 3];
  argv[0] = name;
  const int argc = 1 + take_words(line, words, argv + 1);
  __libc_init_array();
  exit(main(argc, argv, weir_posix_environ));
}

static void complain_of(const char* name, uintptr_t value) {
  char digits[2 * sizeof value + 1] = "";
  for (int at = 2 * sizeof value - 1; at >= 0; at--, value >>= 4) digits[at] = "0123456789abcdef"[value & 0xf];
  complain(name);
  complain(digits);
}

// NOLINTNEXTLINE(bugprone-reserved-identifier): backtraces know a trap handler by the name that picolibc's has.
_Noreturn void _ctrap(uintptr_t cause, uintptr_t pc, uintptr_t value) {
  fflush(stdout);
  complain_of("trap: mcause 0x", cause);
  complain_of(", mepc 0x", pc);
  complain_of(", mtval 0x", value);
  complain("\n");
  _exit(1);
}

ALSO_FOR_LIBC(sbrk);
ALSO_FOR_LIBC(getpid);
