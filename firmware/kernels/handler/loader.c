// Loads handler images, and finds their handlers by name.
#include <string.h>

#include <weir/handler.h>

#include "kernel.h"

static const struct weir_switch_boot* boot_record;
static struct image images[WEIR_MAX_IMAGES];
static uint32_t image_count;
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

// The image is in its arena.
static void enter_handlers(const struct weir_boot_image* source, struct image* image) {
  struct weir_handler_image* header = pointer_to(source->arena);
  header->first_id = handler_count;
  const struct thread_locals locals = {source->thread_bytes, source->thread_data_bytes,
                                       pointer_to(header->thread_data)};
  *image = (struct image){source->arena,
                          header->code_end,
                          header->end,
                          header->exit,
                          locals,
                          source->arena_end,
                          image_count >= boot_record->image_count};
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

static void add_image(const struct weir_boot_image* source) {
  enter_handlers(source, &images[image_count]);
  queue_startups(source, image_count++);
}

static void enable_dispatch(void) {
  __asm__ volatile("fence" : : : "memory");
  DISPATCH(ENABLE) = 1;
}

void load_images(const struct weir_switch_boot* boot) {
  boot_record = boot;
  const struct weir_boot_image* source = pointer_to(boot->images);
  for (; image_count < boot->image_count; source++) {
    memcpy(pointer_to(source->arena), pointer_to(source->bytes), source->length);
    relocate(source);
    add_image(source);
  }
  set_entry(WEIR_LOOKUP_HANDLER, (uintptr_t)answer_lookup);
  enable_dispatch();
}

// One step of loading an image for the node's own host, which is trusted.
static struct weir_load_reply take_load_step(const struct weir_load_request* request, uint32_t bytes) {
  static uint64_t digests[WEIR_MAX_IMAGES];
  if (weir_source() != weir_self()) return (struct weir_load_reply){.status = WEIR_LOAD_REFUSED};
  if (request->step == WEIR_LOAD_BEGIN) {
    for (uint32_t number = boot_record->image_count; number < image_count; number++) {
      if (digests[number] == request->digest) return (struct weir_load_reply){.status = WEIR_LOAD_IS_THERE};
    }
  }
  if (image_count == boot_record->image_count + boot_record->spare_images)
    return (struct weir_load_reply){.status = WEIR_LOAD_NO_ARENA};
  if (handler_count + request->handlers > WEIR_MAX_HANDLERS)
    return (struct weir_load_reply){.status = WEIR_LOAD_NO_IDS};
  const struct weir_boot_image* spare = (const struct weir_boot_image*)pointer_to(boot_record->images) + image_count;
  const struct weir_load_reply reply = {WEIR_LOAD_OK, image_count, spare->arena, spare->arena_end};
  if (request->step == WEIR_LOAD_WRITE) memcpy(pointer_to(spare->arena + request->offset), request + 1, bytes);
  if (request->step == WEIR_LOAD_FINISH) {
    struct weir_boot_image source = *(const struct weir_boot_image*)(request + 1);
    source.arena = spare->arena;
    source.arena_end = spare->arena_end;
    digests[image_count] = request->digest;
    add_image(&source);
    enable_dispatch();
  }
  return reply;
}

// Only an image that came later can repeat a name, and then its handler is the one.
int32_t find_handler(const char* name, uint32_t length) {
  int32_t found = -1;
  const struct weir_handler_entry* entry = NULL;
  for (uint32_t id = WEIR_LOOKUP_HANDLER + 1; id < handler_count; id++, entry++) {
    if (entry == NULL || image_of_handler[id] != image_of_handler[id - 1]) {
      const struct weir_handler_image* header = pointer_to(image_of_handler[id]->start);
      entry = pointer_to(header->handlers);
    }
    if (strlen(entry->name) == length && memcmp(entry->name, name, length) == 0) {
      found = (int32_t)id;
      if (image_count == boot_record->image_count) break;
    }
  }
  return found;
}

void answer_lookup(void) {
  const struct weir_load_request* request = pointer_to(WEIR_ARGS_BASE);
  if (weir_args_length() >= sizeof *request && request->zero == 0) {
    if (request->step == WEIR_COUNT_RUNS) {
      const volatile uint32_t* words = &DISPATCH(SIBLINGS);
      const struct weir_runs runs = {words[0], words[1], words[2], words[3]};
      return weir_reply(&runs, sizeof runs);
    }
    const struct weir_load_reply reply = take_load_step(request, weir_args_length() - sizeof *request);
    return weir_reply(&reply, sizeof reply);
  }
  const struct weir_lookup_reply reply = {find_handler((const char*)WEIR_ARGS_BASE, weir_args_length()), weir_cpus()};
  weir_reply(&reply, sizeof reply);
}
