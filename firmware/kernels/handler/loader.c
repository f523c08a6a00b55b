// Loads handler images, and finds their handlers by name.
#include <string.h>

#include <weir/handler.h>

#include "kernel.h"

static struct image images[WEIR_MAX_HANDLERS];
static const struct weir_handler_entry* entries[WEIR_MAX_HANDLERS];
static uint32_t handler_count = WEIR_LOOKUP_HANDLER + 1;
struct image* image_of_handler[WEIR_MAX_HANDLERS];

static void relocate(const struct weir_boot_image* source) {
  const uint32_t* relocations = (const uint32_t*)source->relocations;
  // The move is a multiple of 4,096, so the same sum is right for an address and for the immediate of a `lui`.
  const uint32_t move = source->arena - source->linked_at;
  for (uint32_t i = 0; i < source->relocation_count; i++) {
    char* place = (char*)source->arena + relocations[i];
    uint32_t word = 0;
    memcpy(&word, place, sizeof word);
    word += move;
    memcpy(place, &word, sizeof word);
  }
}

static void set_entry(uint32_t handler, uint32_t pc) {
  DISPATCH(TABLE_ID) = handler;
  DISPATCH(TABLE_PC) = pc;
}

static void load_image(const struct weir_boot_image* source, struct image* image) {
  const struct weir_handler_image* header = memcpy((void*)source->arena, (const void*)source->bytes, source->length);
  relocate(source);
  const struct thread_locals locals = {source->thread_bytes, source->thread_data_bytes,
                                       (const uint32_t*)header->thread_data};
  *image = (struct image){source->arena, header->code_end, header->end, header->exit, locals, source->arena_end};
  for (uint32_t at = header->handlers; at < header->handlers_end; at += sizeof(struct weir_handler_entry)) {
    entries[handler_count] = (const struct weir_handler_entry*)at;
    image_of_handler[handler_count] = image;
    set_entry(handler_count, entries[handler_count]->pc);
    handler_count++;
  }
}

void load_images(const struct weir_switch_boot* boot) {
  for (uint32_t i = 0; i < boot->image_count; i++)
    load_image((const struct weir_boot_image*)boot->images + i, &images[i]);
  set_entry(WEIR_LOOKUP_HANDLER, (uint32_t)answer_lookup);
  __asm__ volatile("fence" : : : "memory");
  DISPATCH(ENABLE) = 1;
}

void answer_lookup(void) {
  struct weir_lookup_reply reply = {.handler = -1, .cpus = weir_cpus()};
  const uint32_t length = weir_args_length();
  for (uint32_t id = WEIR_LOOKUP_HANDLER + 1; id < handler_count; id++) {
    const char* name = entries[id]->name;
    if (strlen(name) == length && memcmp(name, (const char*)WEIR_ARGS_BASE, length) == 0) reply.handler = (int32_t)id;
  }
  weir_reply(&reply, sizeof reply);
}
