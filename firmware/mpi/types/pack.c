// Moving typed data to and from plain bytes.
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "../tasks.h"
#include "types.h"

struct walk {
  struct span span;
  enum grain grain;
  wmpi_visitor* visit;
  void* state;
};

// The type of the one run that the span is, or null if it must be divided.
static inline MPI_Datatype run_type(struct span span, enum grain grain) {
  if (grain == GRAIN_BYTES) return is_contiguous(span) ? MPI_BYTE : MPI_DATATYPE_NULL;
  MPI_Datatype item = span.type->item;
  if (item == MPI_DATATYPE_NULL || (grain == GRAIN_BASIC && item->kind == KIND_PAIR)) return MPI_DATATYPE_NULL;
  return span.type == item || (is_contiguous(span) && wmpi_extent(item) == (MPI_Aint)item->size) ? item
                                                                                                 : MPI_DATATYPE_NULL;
}

// Visits the span `repeats` times, each `stride` further on.
static bool walk_repeats(const struct walk* walk, struct span span, size_t repeats, MPI_Aint stride) {
  MPI_Datatype type = span.type, run = run_type(span, walk->grain);
  if (span_bytes(span) == 0) return true;
  if (run != MPI_DATATYPE_NULL) {
    const size_t count = run == MPI_BYTE ? span_bytes(span) : span_bytes(span) / run->size;
    for (char* start = span_start(span); repeats != 0; repeats--, start += stride) {
      if (!walk->visit(walk->state, start, count, run)) return false;
    }
    return true;
  }
  bool goes_on = true;
  for (; repeats != 0 && goes_on; repeats--, span.base += stride) {
    if (span.count > 1) {
      goes_on = walk_repeats(walk, span_of(span.base, 1, type), span.count, wmpi_extent(type));
      continue;
    }
    // A type of one block hands its repeats down.
    const size_t inner = type->block_count == 1 ? type->repeats : 1;
    for (size_t repeat = 0; repeat < type->repeats && goes_on; repeat += inner) {
      char* base = span.base + (MPI_Aint)repeat * type->stride;
      for (const struct wmpi_block* block = type->blocks; block < type->blocks + type->block_count && goes_on; block++)
        goes_on =
            walk_repeats(walk, span_of(base + block->offset, (MPI_Aint)block->count, block->type), inner, type->stride);
    }
  }
  return goes_on;
}

static void walk_all(void* walk) { walk_repeats(walk, ((struct walk*)walk)->span, 1, 0); }

void wmpi_walk(struct span span, enum grain grain, wmpi_visitor* visit, void* state) {
  wmpi_run_with_room(walk_all, &(struct walk){span, grain, visit, state});
}

struct cursor {
  char* at;
  size_t left;
  bool unpacks;
};

static bool transfer(void* state, char* start, size_t bytes, MPI_Datatype type) {
  (void)type;
  struct cursor* cursor = state;
  char *to = cursor->unpacks ? start : cursor->at, *from = cursor->unpacks ? cursor->at : start;
  bytes = weir_min(bytes, cursor->left);
  cursor->at += bytes;
  cursor->left -= bytes;
  if (bytes == 8 && ((uintptr_t)to | (uintptr_t)from) % 8 == 0) {  // a column of doubles should not cost a call each
    memcpy(__builtin_assume_aligned(to, 8), __builtin_assume_aligned(from, 8), 8);
  } else if (bytes != 0) {
    memcpy(to, from, bytes);
  }
  return cursor->left != 0;
}

static inline void transfer_all(struct span span, struct cursor cursor) {
  if (is_contiguous(span)) {
    transfer(&cursor, span_start(span), span_bytes(span), MPI_BYTE);
  } else {
    wmpi_walk(span, GRAIN_BYTES, transfer, &cursor);
  }
}

void wmpi_pack(struct span from, void* to) { transfer_all(from, (struct cursor){to, span_bytes(from), false}); }

void wmpi_unpack(const void* from, size_t bytes, struct span to) {
  transfer_all(to, (struct cursor){(char*)from, bytes, true});
}

int wmpi_copy(struct span from, struct span to) {
  const size_t bytes = span_bytes(from);
  REQUIRE(bytes <= span_bytes(to), MPI_ERR_TRUNCATE);
  if (is_contiguous(from)) {
    wmpi_unpack(span_start(from), bytes, to);
  } else if (is_contiguous(to)) {
    wmpi_pack(from, span_start(to));
  } else {
    void* packed = wmpi_allocate_unset(bytes);
    wmpi_pack(from, packed);
    wmpi_unpack(packed, bytes, to);
    free(packed);
  }
  return MPI_SUCCESS;
}

static int move_packed(struct span span, char* packed, int size, int* position, bool unpacks) {
  TRY(wmpi_check_span(span));
  REQUIRE(*position >= 0 && *position <= size, MPI_ERR_ARG);
  REQUIRE(span_bytes(span) <= (size_t)(size - *position), MPI_ERR_TRUNCATE);
  transfer_all(span, (struct cursor){packed + *position, span_bytes(span), unpacks});
  *position += (int)span_bytes(span);
  return MPI_SUCCESS;
}

int wmpi_Pack(const void* buffer, int count, MPI_Datatype type, void* packed, int size, int* position, MPI_Comm comm) {
  (void)comm;
  return move_packed(span_of(buffer, count, type), packed, size, position, false);
}

int wmpi_Unpack(const void* packed, int size, int* position, void* buffer, int count, MPI_Datatype type,
                MPI_Comm comm) {
  (void)comm;
  return move_packed(span_of(buffer, count, type), (char*)packed, size, position, true);
}

int wmpi_Pack_size(int count, MPI_Datatype type, MPI_Comm comm, int* size) {
  (void)comm;
  REQUIRE(count >= 0, MPI_ERR_COUNT);
  *size = count * type->size <= INT_MAX ? (int)(count * type->size) : MPI_UNDEFINED;
  return MPI_SUCCESS;
}
