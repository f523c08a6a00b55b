// A stream on a file descriptor. It stands in for picolibc's, whose modes, positions and errors depart from the
// standard.
#pragma once

#include <stdio.h>
#include <sys/types.h>

#include "posix.h"

// The buffer has this much room before it, for ungetc().
enum { PUSHBACK_BYTES = 8 };

// At any time, the buffer holds either input or output.
struct stream {
  struct __file_ext file;
  int descriptor;
  int buffering;  // as for setvbuf()
  bool reads, writes, appends;
  char* buffer;
  int size;
  int input_at, input_end;
  int output_bytes;
  struct stream* next;  // among all that are open
  struct stream** link;
};

int weir_stream_get(FILE* file);

// Null for a stream of another kind, such as that of sscanf() or fmemopen().
static inline struct stream* stream_of(FILE* file) {
  return file->get == weir_stream_get ? (struct stream*)file : NULL;
}

static inline int unread_bytes(const struct stream* stream) { return stream->input_end - stream->input_at; }

// Has no descriptor yet. Null if there is no memory.
struct stream* weir_stream_new(void);
