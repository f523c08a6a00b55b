// Loads a handler image onto the NIC while it runs. The NIC's kernel says where it is to go, and this relocates it.
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <weir/abi/boot.h>

#include "library.h"

struct elf {
  const char* path;
  const uint8_t* bytes;
  size_t size;
  bool is_wide;
};

// One member of the record that lies at that offset, whichever width the file has.
#define FIELD(elf, Type, offset, member)                                                             \
  ((elf)->is_wide ? (uint64_t)((const Elf64_##Type*)part(elf, offset, sizeof(Elf64_##Type)))->member \
                  : (uint64_t)((const Elf32_##Type*)part(elf, offset, sizeof(Elf32_##Type)))->member)
#define HEADER(elf, member) FIELD(elf, Ehdr, 0, member)
#define SECTION(elf, index, member) FIELD(elf, Shdr, HEADER(elf, e_shoff) + (index) * HEADER(elf, e_shentsize), member)

_Noreturn static void reject(const struct elf* elf) {
  weir_fail_with("'%s' is no handler image, or is stripped or damaged", elf->path);
}

static const void* part(const struct elf* elf, uint64_t offset, uint64_t bytes) {
  if (offset > elf->size || bytes > elf->size - offset) reject(elf);
  return elf->bytes + offset;
}

static struct elf open_elf(const char* path) {
  struct stat status;
  const int file = open(path, O_RDONLY);
  if (file < 0 || fstat(file, &status) != 0) weir_fail_with("cannot read '%s': %s", path, strerror(errno));
  struct elf elf = {path, mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, file, 0), status.st_size, false};
  close(file);
  if (elf.bytes == MAP_FAILED || memcmp(part(&elf, 0, EI_NIDENT), ELFMAG, SELFMAG) != 0) reject(&elf);
  elf.is_wide = elf.bytes[EI_CLASS] == ELFCLASS64;
  return elf;
}

// The offset of its program header, or 0.
static uint64_t find_segment(const struct elf* elf, uint32_t type) {
  for (uint64_t i = 0; i < HEADER(elf, e_phnum); i++) {
    const uint64_t at = HEADER(elf, e_phoff) + i * HEADER(elf, e_phentsize);
    if (FIELD(elf, Phdr, at, p_type) == type && FIELD(elf, Phdr, at, p_memsz) != 0) return at;
  }
  return 0;
}

static uint64_t symbol_or(const struct elf* elf, const char* name, uint64_t otherwise) {
  const size_t bytes = strlen(name) + 1;
  for (uint64_t table = 0; table < HEADER(elf, e_shnum); table++) {
    if (SECTION(elf, table, sh_type) != SHT_SYMTAB || SECTION(elf, table, sh_entsize) == 0) continue;
    const uint64_t names = SECTION(elf, SECTION(elf, table, sh_link), sh_offset);
    const uint64_t first = SECTION(elf, table, sh_offset), step = SECTION(elf, table, sh_entsize);
    for (uint64_t at = first, end = first + SECTION(elf, table, sh_size); at < end; at += step) {
      const uint64_t text = names + FIELD(elf, Sym, at, st_name);
      if (text + bytes <= elf->size && memcmp(part(elf, text, bytes), name, bytes) == 0)
        return FIELD(elf, Sym, at, st_value);
    }
  }
  return otherwise;
}

struct image {
  uint8_t* bytes;
  uint32_t length;
  uint32_t linked_at;
  struct weir_handler_image header;
};

static void move_word(const struct elf* elf, const struct image* image, uint64_t address, uint32_t move) {
  uint32_t word = 0;
  if (address - image->linked_at > image->length - sizeof word) reject(elf);
  memcpy(&word, image->bytes + (address - image->linked_at), sizeof word);
  word += move;
  memcpy(image->bytes + (address - image->linked_at), &word, sizeof word);
}

// As for the images that a node has from the start; see struct weir_boot_image.
static void relocate(const struct elf* elf, const struct image* image, uint32_t move) {
  for (uint64_t table = 0; table < HEADER(elf, e_shnum); table++) {
    if (SECTION(elf, table, sh_type) != SHT_RELA || SECTION(elf, table, sh_entsize) == 0 ||
        (SECTION(elf, SECTION(elf, table, sh_info), sh_flags) & SHF_ALLOC) == 0)
      continue;
    const uint64_t symbols = SECTION(elf, table, sh_link);
    const uint64_t first = SECTION(elf, table, sh_offset), step = SECTION(elf, table, sh_entsize);
    for (uint64_t at = first, end = first + SECTION(elf, table, sh_size); at < end; at += step) {
      const uint64_t info = FIELD(elf, Rela, at, r_info);
      const uint64_t type = elf->is_wide ? ELF64_R_TYPE(info) : ELF32_R_TYPE(info);
      if (type != R_RISCV_32 && type != R_RISCV_64 && type != R_RISCV_HI20) continue;
      const uint64_t number = elf->is_wide ? ELF64_R_SYM(info) : ELF32_R_SYM(info);
      const uint64_t home =
          FIELD(elf, Sym, SECTION(elf, symbols, sh_offset) + number * SECTION(elf, symbols, sh_entsize), st_shndx);
      if (home != SHN_UNDEF && home != SHN_ABS) move_word(elf, image, FIELD(elf, Rela, at, r_offset), move);
    }
  }
  for (uint64_t at = symbol_or(elf, "__got", 0), end = symbol_or(elf, "__got_end", 0); at < end; at += 4) {
    move_word(elf, image, at, 0);
    uint32_t word = 0;
    memcpy(&word, image->bytes + (at - image->linked_at), sizeof word);
    if (word - image->linked_at <= image->header.end - image->linked_at) move_word(elf, image, at, move);
  }
}

static struct image read_image(const struct elf* elf) {
  const uint64_t segment = find_segment(elf, PT_LOAD);
  struct image image = {.length = FIELD(elf, Phdr, segment, p_filesz), .linked_at = FIELD(elf, Phdr, segment, p_vaddr)};
  if (segment == 0 || image.length < sizeof image.header || symbol_or(elf, "weir_image_stamp", 0) == 0) reject(elf);
  const void* bytes = part(elf, FIELD(elf, Phdr, segment, p_offset), image.length);
  if ((image.bytes = malloc(image.length)) == NULL) weir_fail("no memory for a handler image");
  memcpy(image.bytes, bytes, image.length);
  memcpy(&image.header, bytes, sizeof image.header);
  return image;
}

// FNV-1a
static uint64_t digest_of(const struct image* image) {
  uint64_t digest = 0xcbf29ce484222325;
  for (uint32_t i = 0; i < image->length; i++) digest = (digest ^ image->bytes[i]) * 0x100000001b3;
  return digest;
}

static struct weir_load_reply ask(struct weir_load_request request, const void* data, uint32_t length) {
  struct weir_call call = {
      .handler = {weir_self(), WEIR_LOOKUP_HANDLER, 0}, .reply_queue = WEIR_LOOKUP_QUEUE, .placement = WEIR_ON_CPU};
  struct weir_load_reply reply = {.status = WEIR_LOAD_REFUSED};
  char message[sizeof request + length];
  memcpy(message, &request, sizeof request);
  memcpy(message + sizeof request, data, length);
  weir_invoke(&call, message, sizeof message);
  weir_receive(weir_self(), call.reply_queue, &reply, sizeof reply);
  if (reply.status == WEIR_LOAD_NO_ARENA) weir_fail("the NIC has no room for another image; raise nic.spare_images");
  if (reply.status == WEIR_LOAD_NO_IDS) weir_fail("the NIC's jump table has no room for so many more handlers");
  if (reply.status > WEIR_LOAD_IS_THERE) weir_fail("the NIC's kernel refused to load an image");
  return reply;
}

static void send_image(const struct elf* elf, struct image* image, struct weir_load_request request,
                       struct weir_load_reply place) {
  // The simulator checks it for the NIC's cores, and needs its symbols for reports and GDB.
  weir_service_with(WEIR_SERVICE_IMAGE_DATA, 0, elf->bytes, elf->size);
  weir_service(
      &(struct weir_service_call){.service = WEIR_SERVICE_IMAGE, .name = address_of(elf->path), .value = place.number});
  char problem[1024] = "";
  for (size_t i = 0; i + 1 < sizeof problem; i++) {
    if ((problem[i] = (char)weir_service_with(WEIR_SERVICE_IMAGE_PROBLEM, i, NULL, 0)) == '\0') break;
  }
  if (problem[0] != '\0') weir_fail(problem);

  const uint32_t move = place.arena - image->linked_at;
  relocate(elf, image, move);
  request.step = WEIR_LOAD_WRITE;
  for (uint32_t bytes = 0; request.offset < image->length; request.offset += bytes) {
    bytes = weir_min(image->length - request.offset, weir_mtu() - (uint32_t)sizeof request);
    ask(request, image->bytes + request.offset, bytes);
  }
  const uint64_t locals = find_segment(elf, PT_TLS);
  const struct weir_boot_image rest = {.thread_bytes = locals != 0 ? FIELD(elf, Phdr, locals, p_memsz) : 0,
                                       .thread_data_bytes = locals != 0 ? FIELD(elf, Phdr, locals, p_filesz) : 0,
                                       .startups = symbol_or(elf, "__startups", 0) + move,
                                       .startups_end = symbol_or(elf, "__startups_end", 0) + move};
  request.step = WEIR_LOAD_FINISH;
  ask(request, &rest, sizeof rest);
}

void weir_load_handlers(const char* path) {
  if (!weir_facts()->runs_handlers) weir_fail("this host has no NIC that runs handlers");
  const struct elf elf = open_elf(path);
  struct image image = read_image(&elf);
  const uint32_t entry_bytes = (elf.is_wide ? 8 : 4) + WEIR_HANDLER_NAME_BYTES;
  const struct weir_load_request request = {
      .step = WEIR_LOAD_BEGIN,
      .handlers = (image.header.handlers_end - image.header.handlers) / entry_bytes,
      .digest = digest_of(&image)};
  const struct weir_load_reply place = ask(request, "", 0);
  if (place.status == WEIR_LOAD_OK) send_image(&elf, &image, request, place);
  free(image.bytes);
  munmap((void*)elf.bytes, elf.size);
}
