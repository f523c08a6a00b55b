// A folder on a disk is two files. Its listing is a struct weir_listing_entry for each thing in it, parents first.
// Its contents are the regular files in the same order, each filled up with zeros to a whole number of sectors.
#pragma once

#include <stdint.h>

#define WEIR_SECTOR_BYTES 512
#define WEIR_LISTING_ALIGNMENT 8
#define WEIR_LONGEST_PATH 4095

enum weir_file_type { WEIR_FILE_REGULAR = 1, WEIR_FILE_FOLDER, WEIR_FILE_LINK };

// Then come its path within the folder and a link's target, with no final zeros, and padding up to the alignment.
struct weir_listing_entry {
  uint64_t offset;  // in the contents
  uint64_t size;
  int64_t modified;  // seconds since 1970
  uint32_t user;
  uint32_t group;
  uint16_t type;
  uint16_t permissions;
  uint16_t path_bytes;
  uint16_t target_bytes;
};
