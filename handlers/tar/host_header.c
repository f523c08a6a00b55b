#include <string.h>

#include "archiver.h"

struct header {
  char name[100];
  char mode[8];
  char user[8];
  char group[8];
  char size[12];
  char modified[12];
  char checksum[8];
  char type;
  char target[100];
  char magic[8];
  char unused[247];
};

_Static_assert(sizeof(struct header) == TAR_BLOCK, "a header is one block");

// Octal with a final zero if that fits, and else two's complement in base 256 with the top bit set.
static void put_number(char* field, size_t width, int64_t value) {
  if (value >= 0 && value >> 3 * (width - 1) == 0) {
    for (size_t i = width - 1; i-- > 0; value >>= 3) field[i] = (char)('0' + (value & 7));
    return;
  }
  for (size_t i = width; i-- > 0; value >>= 8) field[i] = (char)value;
  field[0] |= (char)0x80;
}

static struct header* start_header(char* out, char type, const struct weir_listing_entry* entry) {
  struct header* header = memset(out, 0, sizeof *header);
  put_number(header->mode, sizeof header->mode, entry->permissions);
  put_number(header->user, sizeof header->user, entry->user);
  put_number(header->group, sizeof header->group, entry->group);
  put_number(header->size, sizeof header->size, (int64_t)entry->size);
  put_number(header->modified, sizeof header->modified, entry->modified);
  header->type = type;
  memcpy(header->magic, "ustar  ", sizeof header->magic);
  return header;
}

static void add_checksum(struct header* header) {
  memset(header->checksum, ' ', sizeof header->checksum);
  uint32_t sum = 0;
  for (size_t i = 0; i < offsetof(struct header, unused); i++) sum += ((const unsigned char*)header)[i];
  header->checksum[6] = '\0';
  put_number(header->checksum, 7, sum);
}

// A member of type L or K holds the next one's name or target.
static uint32_t write_long_text(char* out, char type, const char* text, size_t length) {
  static const char kName[] = "././@LongLink";
  struct header* header =
      start_header(out, type, &(struct weir_listing_entry){.size = length + 1, .permissions = 0644});
  memcpy(header->name, kName, sizeof kName);
  add_checksum(header);
  memcpy(memset(header + 1, 0, whole_blocks(length + 1)), text, length);
  return sizeof *header + whole_blocks(length + 1);
}

uint32_t write_header(char* out, const struct weir_listing_entry* entry) {
  static const char kTypes[] = {[WEIR_FILE_REGULAR] = '0', [WEIR_FILE_FOLDER] = '5', [WEIR_FILE_LINK] = '2'};
  const char* target = (const char*)(entry + 1) + entry->path_bytes;
  char name[WEIR_LONGEST_PATH + 1];
  size_t name_bytes = entry->path_bytes;
  memcpy(name, entry + 1, name_bytes);
  if (entry->type == WEIR_FILE_FOLDER) name[name_bytes++] = '/';

  struct header* header = NULL;
  uint32_t bytes = 0;
  if (entry->target_bytes > sizeof header->target) bytes += write_long_text(out, 'K', target, entry->target_bytes);
  if (name_bytes > sizeof header->name) bytes += write_long_text(out + bytes, 'L', name, name_bytes);
  header = start_header(out + bytes, kTypes[entry->type], entry);
  memcpy(header->name, name, weir_min(name_bytes, sizeof header->name));
  memcpy(header->target, target, weir_min((size_t)entry->target_bytes, sizeof header->target));
  add_checksum(header);
  return bytes + sizeof *header;
}
