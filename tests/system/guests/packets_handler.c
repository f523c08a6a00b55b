// Packet handlers that forward, rewrite and drop.
#include <string.h>

#include <weir/handler.h>

// The first byte says what to do.
WEIR_PACKET_HANDLER(edit, char* text, uint32_t length) {
  switch (length == 0 ? 'f' : text[0]) {
    case 'd':
      return;
    case 'u':
      for (uint32_t i = 0; i < length; i++) text[i] &= ~0x20;
      return weir_forward(text, length);
    case 's':
      return weir_forward(text + 1, length - 2);
    case 'l':
      weir_forward_part("<<", 2);
      weir_forward_part(text, length);
      return weir_forward(">>", 2);
    case 'r':
      weir_redirect(weir_source(), 7);
      return weir_forward(text, length);
    case 'e':
      for (;;) __asm__ volatile("");
    default:
      return weir_forward(text, length);
  }
}

// Passes all but its first bytes, which are a struct weir_handler, through that handler.
WEIR_PACKET_HANDLER(pass_on, const struct weir_handler* next, uint32_t length) {
  weir_send_through(*next, weir_destination(), weir_reply_queue(), next + 1, length - sizeof *next);
}

static struct weir_counter fast;
static _Atomic uint64_t locked;
static _Atomic uint64_t swapped;

WEIR_PACKET_HANDLER(add, const uint32_t* amount, uint32_t length) {
  for (int i = 0; i < 20; i++) {
    weir_counter_add(&fast, *amount);
    locked += *amount;
    for (uint64_t old = swapped; !atomic_compare_exchange_weak(&swapped, &old, old + *amount);) continue;
  }
  weir_forward(amount, length);
}

WEIR_HANDLER(totals, void) {
  const uint64_t all[] = {weir_counter_read(&fast), locked, swapped};
  weir_reply(all, sizeof all);
}
