// The representations of data in files.
#include <string.h>

#include "../types/types.h"
#include "file.h"

static const struct representation native = {.name = "native"}, internal = {.name = "internal", .next = &native},
                                   external32 = {.name = "external32", .is_external32 = true, .next = &internal};
static const struct representation* representations = &external32;

int wmpi_find_representation(const char* name, const struct representation** found) {
  for (*found = representations; *found != NULL && strcmp((*found)->name, name) != 0;) *found = (*found)->next;
  return *found != NULL ? MPI_SUCCESS : MPI_ERR_UNSUPPORTED_DATAREP;
}

int wmpi_Register_datarep(const char* name, MPI_Datarep_conversion_function* read,
                          MPI_Datarep_conversion_function* write, MPI_Datarep_extent_function* extent, void* state,
                          enum wmpi_language language) {
  REQUIRE(extent != NULL && *name != '\0' && strlen(name) < MPI_MAX_DATAREP_STRING, MPI_ERR_ARG);
  REQUIRE(wmpi_find_representation(name, &(const struct representation*){NULL}) != MPI_SUCCESS, MPI_ERR_DUP_DATAREP);
  struct representation added = {
      .read = (wmpi_callback*)read, (wmpi_callback*)write, (wmpi_callback*)extent, state, language, representations};
  wmpi_copy_text(added.name, sizeof added.name, name);
  representations = wmpi_duplicate(&added, sizeof added);
  return MPI_SUCCESS;
}

static int bytes_in_file(const struct representation* representation, MPI_Datatype predefined, MPI_Aint* bytes) {
  *bytes = (MPI_Aint)predefined->external_size;
  if (representation->is_external32) return MPI_SUCCESS;
  int error = MPI_SUCCESS;
  if (representation->language == LANGUAGE_C) {
    error = ((MPI_Datarep_extent_function*)representation->extent)(predefined, bytes, representation->state);
  } else {
    ((void (*)(MPI_Fint*, MPI_Aint*, const void*, int*))representation->extent)(&(MPI_Fint){NUMBER_OF(predefined)},
                                                                                bytes, &representation->state, &error);
  }
  return error == MPI_SUCCESS && *bytes > 0 ? MPI_SUCCESS : MPI_ERR_CONVERSION;
}

// The type is made again from parts of the file's sizes. So strides in items scale, and those in bytes do not.
int wmpi_type_in_file(const struct representation* representation, MPI_Datatype type, MPI_Datatype* result) {
  if (is_native(representation) || (is_predefined(type) && type->size == 0)) {
    *result = RETAIN(type);
    return MPI_SUCCESS;
  }
  if (is_predefined(type)) {
    MPI_Aint bytes = 0;
    return bytes_in_file(representation, type, &bytes) ?: wmpi_Type_contiguous((int)bytes, MPI_BYTE, result);
  }
  const struct wmpi_recipe* old = type->recipe;
  struct wmpi_recipe* recipe = wmpi_make_recipe(old->combiner, old->integer_count, old->address_count, old->type_count);
  memcpy(recipe->integers, old->integers, old->integer_count * sizeof(int));
  memcpy(recipe->addresses, old->addresses, old->address_count * sizeof(MPI_Aint));
  int error = MPI_SUCCESS;
  for (int i = 0; i < old->type_count; i++) {
    recipe->types[i] = MPI_BYTE;
    error = error ?: wmpi_type_in_file(representation, old->types[i], &recipe->types[i]);
  }
  *result = wmpi_build_type(recipe);
  for (int i = 0; i < old->type_count; i++) wmpi_release_type(recipe->types[i]);
  return error;
}

// The predefined items that so many bytes of a file hold.
struct tally {
  const struct representation* representation;
  size_t left, items, bytes_in_memory;
  int error;
};

static bool count_items(void* state, char* start, size_t count, MPI_Datatype type) {
  (void)start;
  struct tally* tally = state;
  MPI_Aint each = 0;
  if ((tally->error = bytes_in_file(tally->representation, type, &each)) != MPI_SUCCESS) return false;
  const size_t taken = weir_min(count, tally->left / each);
  tally->left -= taken * each;
  tally->items += taken;
  tally->bytes_in_memory += taken * type->size;
  return taken == count;
}

int wmpi_convert(const struct representation* representation, struct span span, char* in_file, size_t bytes, bool reads,
                 size_t* bytes_in_memory) {
  if (representation->is_external32) {
    *bytes_in_memory = wmpi_convert_external(span, in_file, bytes, reads);
    return MPI_SUCCESS;
  }
  wmpi_callback* function = reads ? representation->read : representation->write;
  if (function == NULL) {
    REQUIRE(reads ? bytes <= span_bytes(span) : bytes == span_bytes(span), MPI_ERR_CONVERSION);
    reads ? wmpi_unpack(in_file, bytes, span) : wmpi_pack(span, in_file);
    *bytes_in_memory = bytes;
    return MPI_SUCCESS;
  }
  struct tally tally = {.representation = representation, .left = bytes};
  wmpi_walk(span, GRAIN_PREDEFINED, count_items, &tally);
  TRY(tally.error);
  *bytes_in_memory = tally.bytes_in_memory;
  int error = MPI_SUCCESS, count = (int)tally.items;
  if (representation->language == LANGUAGE_C) {
    error =
        ((MPI_Datarep_conversion_function*)function)(span.base, span.type, count, in_file, 0, representation->state);
  } else {
    ((void (*)(void*, MPI_Fint*, int*, void*, MPI_Offset*, const void*, int*))function)(
        span.base, &(MPI_Fint){NUMBER_OF(span.type)}, &count, in_file, &(MPI_Offset){0}, &representation->state,
        &error);
  }
  return error == MPI_SUCCESS ? MPI_SUCCESS : MPI_ERR_CONVERSION;
}
