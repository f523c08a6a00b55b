// One invocation writes one stretch of the archive. Its stream is a table of extents, and then that stretch itself:
// the handler has the disks fill the extents, and the host fills the gaps between them with headers.
#pragma once

#include <weir/common.h>

enum { TAR_BLOCK = 512, TAR_TRAILER = 2 * TAR_BLOCK, MOST_EXTENTS = 512 };

struct extent {
  uint64_t offset;    // in the contents
  uint32_t position;  // in the stretch
  uint32_t length;
};

struct tar_args {
  struct weir_file contents;
  struct weir_file archive;
  uint64_t archive_offset;
  uint32_t extents;
  uint32_t request_bytes;
  uint32_t outstanding;
  uint32_t is_last;  // the handler adds the trailer
};

_Static_assert(sizeof(struct tar_args) <= WEIR_MIN_MTU, "arguments must fit the MTU");
