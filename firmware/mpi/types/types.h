// How derived datatypes are made and walked, and their data in external32.
#pragma once

#include "../core.h"

// What a constructor was given, in the order of MPI_Type_get_contents. One allocation holds all of it.
struct wmpi_recipe {
  int combiner;
  int integer_count, address_count, type_count;
  int* integers;
  MPI_Aint* addresses;
  MPI_Datatype* types;
};

struct wmpi_recipe* wmpi_make_recipe(int combiner, int integers, int addresses, int types);
// Takes over a recipe that is valid. The type is not committed.
MPI_Datatype wmpi_build_type(struct wmpi_recipe* recipe);

// Gives the program one more handle, which it will free.
static inline MPI_Datatype wmpi_share_type(MPI_Datatype type) {
  type->handles += type->references != 0;
  return RETAIN(type);
}

static inline bool is_predefined(MPI_Datatype type) { return type->references == 0; }

// How finely a walk divides a buffer: into runs of bytes, of one predefined type, or of one basic type.
enum grain { GRAIN_BYTES, GRAIN_PREDEFINED, GRAIN_BASIC };

// It returns false to end the walk.
typedef bool wmpi_visitor(void* state, char* start, size_t count, MPI_Datatype type);

// Visits the data in the order of its type. It never reads the buffer.
void wmpi_walk(struct span span, enum grain grain, wmpi_visitor* visit, void* state);

// Converts whole elements, as many as the bytes hold, and returns the bytes that those have in memory.
size_t wmpi_convert_external(struct span span, void* external, size_t bytes, bool unpacks);
