// The services by which a process on a SeaStar node reaches the console, and the files below the working directory.
// A call's `value` is the descriptor unless it says otherwise. Each gives a count or 0, or else minus an errno that is
// at most ERANGE, up to which all C libraries agree.
#pragma once

#include <stdint.h>

enum weir_file_service {
  WEIR_FILE_OPEN = 0x100,  // name; value: enum weir_open_flags. Gives a descriptor
  WEIR_FILE_CLOSE,
  WEIR_FILE_READ,         // address, length
  WEIR_FILE_WRITE,        // address, length. The high half of `value` says whose unfinished line this continues
  WEIR_FILE_SEEK,         // address: a struct weir_file_position, which becomes the new one
  WEIR_FILE_TRUNCATE,     // address: a struct weir_file_position, whose offset is the new size
  WEIR_FILE_STATUS,       // name, or 0 for the descriptor; address: a struct weir_file_status to fill
  WEIR_FILE_REMOVE,       // name, of a file or an empty folder
  WEIR_FILE_RENAME,       // name; address, length: the new one
  WEIR_FILE_MAKE_FOLDER,  // name
};

enum weir_open_flags {
  WEIR_OPEN_READ = 1,
  WEIR_OPEN_WRITE = 2,
  WEIR_OPEN_APPEND = 4,
  WEIR_OPEN_CREATE = 8,
  WEIR_OPEN_TRUNCATE = 16,
  WEIR_OPEN_EXCLUSIVE = 32,
};

struct weir_file_position {
  int64_t offset;
  int64_t whence;  // SEEK_SET, SEEK_CUR or SEEK_END
};

struct weir_file_status {
  uint64_t size;
  uint64_t is_folder;
};
