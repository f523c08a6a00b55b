// Moving typed data to and from plain bytes, and counting what those hold.
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "core.h"

struct cursor {
  char* at;
  size_t left;
  bool unpacks;
};

static void transfer(struct cursor* cursor, struct span span) {
  if (is_contiguous(span)) {
    const size_t bytes = weir_min(span_bytes(span), cursor->left);
    memcpy(cursor->unpacks ? span_start(span) : cursor->at, cursor->unpacks ? cursor->at : span_start(span), bytes);
    cursor->at += bytes;
    cursor->left -= bytes;
    return;
  }
  MPI_Datatype type = span.type;
  for (MPI_Aint item = 0; item < span.count && cursor->left != 0; item++, span.base += wmpi_extent(type)) {
    char* base = span.base;
    for (size_t repeat = 0; repeat < type->repeats; repeat++, base += type->stride) {
      for (const struct wmpi_block* block = type->blocks; block < type->blocks + type->block_count; block++)
        transfer(cursor, span_of(base + block->offset, (MPI_Aint)block->count, block->type));
    }
  }
}

void wmpi_pack(struct span from, void* to) { transfer(&(struct cursor){to, span_bytes(from), false}, from); }

void wmpi_unpack(const void* from, size_t bytes, struct span to) {
  transfer(&(struct cursor){(char*)from, bytes, true}, to);
}

int wmpi_copy(struct span from, struct span to) {
  const size_t bytes = span_bytes(from);
  if (bytes > span_bytes(to)) return MPI_ERR_TRUNCATE;
  if (is_contiguous(from)) {
    wmpi_unpack(span_start(from), bytes, to);
  } else if (is_contiguous(to)) {
    wmpi_pack(from, span_start(to));
  } else {
    void* packed = wmpi_allocate(bytes);
    wmpi_pack(from, packed);
    wmpi_unpack(packed, bytes, to);
    free(packed);
  }
  return MPI_SUCCESS;
}

static int check_packing(struct span span, int size, int position, MPI_Comm comm) {
  const int error = wmpi_check_comm(comm) ?: wmpi_check_span(span);
  if (error != MPI_SUCCESS) return error;
  if (position < 0 || position > size) return MPI_ERR_ARG;
  return span_bytes(span) > (size_t)(size - position) ? MPI_ERR_TRUNCATE : MPI_SUCCESS;
}

int MPI_Pack(const void* buffer, int count, MPI_Datatype type, void* packed, int size, int* position, MPI_Comm comm) {
  const struct span span = span_of(buffer, count, type);
  TRY(comm, check_packing(span, size, *position, comm));
  wmpi_pack(span, (char*)packed + *position);
  *position += (int)span_bytes(span);
  return MPI_SUCCESS;
}

int MPI_Unpack(const void* packed, int size, int* position, void* buffer, int count, MPI_Datatype type, MPI_Comm comm) {
  const struct span span = span_of(buffer, count, type);
  TRY(comm, check_packing(span, size, *position, comm));
  wmpi_unpack((const char*)packed + *position, span_bytes(span), span);
  *position += (int)span_bytes(span);
  return MPI_SUCCESS;
}

int MPI_Pack_size(int count, MPI_Datatype type, MPI_Comm comm, int* size) {
  TRY(comm, wmpi_check_comm(comm));
  REQUIRE(comm, type != MPI_DATATYPE_NULL, MPI_ERR_TYPE);
  REQUIRE(comm, count >= 0 && count * type->size <= INT_MAX, MPI_ERR_COUNT);
  *size = (int)(count * type->size);
  return MPI_SUCCESS;
}

int MPI_Get_count(const MPI_Status* status, MPI_Datatype type, int* count) {
  REQUIRE(NULL, status != MPI_STATUS_IGNORE, MPI_ERR_ARG);
  REQUIRE(NULL, type != MPI_DATATYPE_NULL, MPI_ERR_TYPE);
  const size_t bytes = status->wmpi_bytes;
  *count = bytes == 0 ? 0 : type->size == 0 || bytes % type->size != 0 ? MPI_UNDEFINED : (int)(bytes / type->size);
  return MPI_SUCCESS;
}

// Counts the basic elements in the first bytes of a run of this type. Returns false if the bytes end inside one.
static bool count_elements(MPI_Datatype type, size_t bytes, size_t* elements) {
  if (bytes == 0 || type->size == 0) return bytes == 0;
  const size_t repeats = type->repeats ?: 1, repeat_bytes = type->size / repeats;
  *elements += bytes / repeat_bytes * (type->elements / repeats);
  bytes %= repeat_bytes;
  for (size_t i = 0; i < type->block_count; i++) {
    const size_t taken = weir_min(bytes, type->blocks[i].count * type->blocks[i].type->size);
    if (!count_elements(type->blocks[i].type, taken, elements)) return false;
    bytes -= taken;
  }
  return bytes == 0;
}

int MPI_Get_elements(const MPI_Status* status, MPI_Datatype type, int* count) {
  REQUIRE(NULL, status != MPI_STATUS_IGNORE, MPI_ERR_ARG);
  REQUIRE(NULL, type != MPI_DATATYPE_NULL, MPI_ERR_TYPE);
  size_t elements = 0;
  *count = count_elements(type, status->wmpi_bytes, &elements) ? (int)elements : MPI_UNDEFINED;
  return MPI_SUCCESS;
}

PROFILED(MPI_Pack, MPI_Unpack, MPI_Pack_size, MPI_Get_count, MPI_Get_elements);
