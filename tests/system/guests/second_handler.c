// A second image, whose tables of pointers work only if the kernel relocates them.
#include <string.h>

#include <weir/handler.h>

static const char* volatile words[] = {"first", "second"};
static uint32_t calls;

WEIR_HANDLER(next_word, void) {
  const char* word = words[calls++ % 2];
  weir_reply(word, strlen(word));
}
