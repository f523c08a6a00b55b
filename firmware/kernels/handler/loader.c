// Loads handler images, and finds their handlers by name.
#include <string.h>

#include <weir/handler.h>

#include "kernel.h"

static struct image images[WEIR_MAX_IMAGES];
static uint32_t handler_count = WEIR_LOOKUP_HANDLER + 1;
struct image* image_of_handler[WEIR_STARTUP_HANDLER + WEIR_MAX_IMAGES];

static void relocate(const struct weir_boot_image* source) {
  const uint32_t* relocations = pointer_to(source->relocations);
  // The move is a multiple of 4,096, so the same sum is right for an address and for the immediate of a `lui`.
  const uint32_t move = source->arena - source->linked_at;
  for (uint32_t i = 0; i < source->relocation_count; i++) {
    char* place = pointer_to(source->arena + relocations[i]);
    uint32_t word = 0;
    memcpy(&word, place, sizeof word);
    word += move;
    memcpy(place, &word, sizeof word);
  }
}

static void set_entry(uint32_t handler, uintptr_t pc) {
  DISPATCH(TABLE_ID) = handler;
  DISPATCH(TABLE_PC) = pc;
}

static void load_image(const struct weir_boot_image* source, struct image* image) {
  struct weir_handler_image* header = memcpy(pointer_to(source->arena), pointer_to(source->bytes), source->length);
  relocate(source);
  header->first_id = handler_count;
  const struct thread_locals locals = {source->thread_bytes, source->thread_data_bytes,
                                       pointer_to(header->thread_data)};
  *image = (struct image){source->arena, header->code_end, header->end, header->exit, locals, source->arena_end};
  const struct weir_handler_entry* end = pointer_to(header->handlers_end);
  for (const struct weir_handler_entry* entry = pointer_to(header->handlers); entry < end; entry++) {
    image_of_handler[handler_count] = image;
    set_entry(handler_count, entry->pc);
    handler_count++;
  }
}

static void queue_startups(const struct weir_boot_image* source, uint32_t number) {
  if (source->startups == source->startups_end) return;
  // Not in the loop: GCC 12 would move this store behind it, and repeat the loop's volatile stores there.
  image_of_handler[WEIR_STARTUP_HANDLER + number] = &images[number];
  DISPATCH(TABLE_ID) = WEIR_STARTUP_HANDLER + number;
  for (const uintptr_t* pc = pointer_to(source->startups); pc != pointer_to(source->startups_end); pc++)
    DISPATCH(STARTUP) = *pc;
}

void load_images(const struct weir_switch_boot* boot) {
  const struct weir_boot_image* sources = pointer_to(boot->images);
  for (uint32_t i = 0; i < boot->image_count; i++) {
    load_image(&sources[i], &images[i]);
    queue_startups(&sources[i], i);
  }
  set_entry(WEIR_LOOKUP_HANDLER, (uintptr_t)answer_lookup);
  __asm__ volatile("fence" : : : "memory");
  DISPATCH(ENABLE) = 1;
}

int32_t find_handler(const char* name, uint32_t length) {
  const struct weir_handler_entry* entry = NULL;
  for (uint32_t id = WEIR_LOOKUP_HANDLER + 1; id < handler_count; id++, entry++) {
    if (entry == NULL || image_of_handler[id] != image_of_handler[id - 1]) {
      const struct weir_handler_image* header = pointer_to(image_of_handler[id]->start);
      entry = pointer_to(header->handlers);
    }
    if (strlen(entry->name) == length && memcmp(entry->name, name, length) == 0) return (int32_t)id;
  }
  return -1;
}

void answer_lookup(void) {
  const struct weir_lookup_reply reply = {find_handler((const char*)WEIR_ARGS_BASE, weir_args_length()), weir_cpus()};
  weir_reply(&reply, sizeof reply);
}
