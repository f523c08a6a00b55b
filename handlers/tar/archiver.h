// The host's part of Tar.
#pragma once

#include <weir/abi/listing.h>

#include "../common/job.h"
#include "protocol.h"

_Static_assert(WEIR_SECTOR_BYTES == TAR_BLOCK, "a file's sectors are its blocks in the archive, padding and all");

// A header, and before it a long name and a long target, each with a header of its own.
enum { MOST_HEADER_BYTES = TAR_BLOCK + 2 * (2 * TAR_BLOCK + WEIR_LONGEST_PATH + 1) };

struct archiver {
  struct job job;
  struct weir_file contents;
  struct weir_file archive;
  struct weir_handler handler;
  const char* listing;  // what is left of it
  const char* listing_end;
  int64_t files;
};

static inline uint64_t whole_blocks(uint64_t bytes) { return (bytes + TAR_BLOCK - 1) / TAR_BLOCK * TAR_BLOCK; }

// Null after the last.
const struct weir_listing_entry* next_entry(struct archiver* archiver);

// Writes all that comes before the entry's data, in GNU tar's format, and returns its size.
uint32_t write_header(char* out, const struct weir_listing_entry* entry);

void archive_on_host(struct archiver* archiver);
void archive_on_switch(struct archiver* archiver);
