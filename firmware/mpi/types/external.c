// The representation external32: big-endian, with no padding, and with shorter forms of `long` and `wchar_t`.
#include <string.h>

#include "types.h"

struct cursor {
  unsigned char* at;
  size_t left;
  size_t bytes_in_memory;
  bool unpacks;
};

static bool convert(void* state, char* start, size_t count, MPI_Datatype type) {
  struct cursor* cursor = state;
  const size_t taken = weir_min(count, cursor->left / type->external_size), parts = type->kind == KIND_COMPLEX ? 2 : 1;
  const size_t inside = type->size / parts, outside = type->external_size / parts;
  for (size_t part = 0; part < taken * parts; part++, start += inside, cursor->at += outside) {
    if (cursor->unpacks) {
      const unsigned char extension = type->kind == KIND_SIGNED && cursor->at[0] >= 0x80 ? 0xff : 0;
      for (size_t i = 0; i < inside; i++) start[i] = (char)(i < outside ? cursor->at[outside - 1 - i] : extension);
    } else {
      for (size_t i = 0; i < outside; i++) cursor->at[outside - 1 - i] = start[i];
    }
  }
  cursor->left -= taken * type->external_size;
  cursor->bytes_in_memory += taken * type->size;
  return taken == count;
}

size_t wmpi_convert_external(struct span span, void* external, size_t bytes, bool unpacks) {
  struct cursor cursor = {external, bytes, 0, unpacks};
  wmpi_walk(span, GRAIN_BASIC, convert, &cursor);
  return cursor.bytes_in_memory;
}

int wmpi_Pack_external_size(const char* representation, int count, MPI_Datatype type, MPI_Aint* size) {
  REQUIRE(strcmp(representation, "external32") == 0, MPI_ERR_UNSUPPORTED_DATAREP);
  REQUIRE(count >= 0, MPI_ERR_COUNT);
  *size = count * (MPI_Aint)type->external_size;
  return MPI_SUCCESS;
}

static int move(const char* representation, struct span span, char* packed, MPI_Aint size, MPI_Aint* position,
                bool unpacks) {
  MPI_Aint bytes = 0;
  TRY(wmpi_check_span(span) ?: wmpi_Pack_external_size(representation, (int)span.count, span.type, &bytes));
  REQUIRE(*position >= 0 && *position <= size, MPI_ERR_ARG);
  REQUIRE(bytes <= size - *position, MPI_ERR_TRUNCATE);
  wmpi_convert_external(span, packed + *position, bytes, unpacks);
  *position += bytes;
  return MPI_SUCCESS;
}

int wmpi_Pack_external(const char* representation, const void* buffer, int count, MPI_Datatype type, void* packed,
                       MPI_Aint size, MPI_Aint* position) {
  return move(representation, span_of(buffer, count, type), packed, size, position, false);
}

int wmpi_Unpack_external(const char* representation, const void* packed, MPI_Aint size, MPI_Aint* position,
                         void* buffer, int count, MPI_Datatype type) {
  return move(representation, span_of(buffer, count, type), (char*)packed, size, position, true);
}
