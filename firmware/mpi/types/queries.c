// What a program can ask of a datatype, and of a status with one.
#include <limits.h>

#include "types.h"

static int as_int(MPI_Count count) { return count > INT_MAX ? MPI_UNDEFINED : (int)count; }

int wmpi_Type_size(MPI_Datatype type, int* size) {
  *size = as_int((MPI_Count)type->size);
  return MPI_SUCCESS;
}

int wmpi_Type_size_x(MPI_Datatype type, MPI_Count* size) {
  *size = (MPI_Count)type->size;
  return MPI_SUCCESS;
}

int wmpi_Type_get_extent(MPI_Datatype type, MPI_Aint* lb, MPI_Aint* extent) {
  *lb = type->lb;
  *extent = wmpi_extent(type);
  return MPI_SUCCESS;
}

int wmpi_Type_get_true_extent(MPI_Datatype type, MPI_Aint* lb, MPI_Aint* extent) {
  *lb = type->true_lb;
  *extent = type->true_ub - type->true_lb;
  return MPI_SUCCESS;
}

int wmpi_Type_extent(MPI_Datatype type, MPI_Aint* extent) { return wmpi_Type_get_extent(type, &(MPI_Aint){0}, extent); }

int wmpi_Type_lb(MPI_Datatype type, MPI_Aint* lb) { return wmpi_Type_get_extent(type, lb, &(MPI_Aint){0}); }

int wmpi_Type_ub(MPI_Datatype type, MPI_Aint* ub) {
  *ub = type->ub;
  return MPI_SUCCESS;
}

int wmpi_Type_get_envelope(MPI_Datatype type, int* integers, int* addresses, int* types, int* combiner) {
  const struct wmpi_recipe* recipe = type->recipe ?: &(struct wmpi_recipe){.combiner = MPI_COMBINER_NAMED};
  *integers = recipe->integer_count;
  *addresses = recipe->address_count;
  *types = recipe->type_count;
  *combiner = recipe->combiner;
  return MPI_SUCCESS;
}

int wmpi_Type_get_contents(MPI_Datatype type, int integer_room, int address_room, int type_room, int integers[],
                           MPI_Aint addresses[], MPI_Datatype types[]) {
  const struct wmpi_recipe* recipe = type->recipe;
  REQUIRE(recipe != NULL, MPI_ERR_TYPE);
  REQUIRE(
      integer_room >= recipe->integer_count && address_room >= recipe->address_count && type_room >= recipe->type_count,
      MPI_ERR_ARG);
  for (int i = 0; i < recipe->integer_count; i++) integers[i] = recipe->integers[i];
  for (int i = 0; i < recipe->address_count; i++) addresses[i] = recipe->addresses[i];
  for (int i = 0; i < recipe->type_count; i++) types[i] = wmpi_share_type(recipe->types[i]);
  return MPI_SUCCESS;
}

int wmpi_Type_set_name(MPI_Datatype type, const char* name) {
  if (!type->owns_name) type->name = wmpi_allocate_unset(MPI_MAX_OBJECT_NAME);
  type->owns_name = true;
  wmpi_copy_text((char*)type->name, MPI_MAX_OBJECT_NAME, name);
  return MPI_SUCCESS;
}

int wmpi_Type_get_name(MPI_Datatype type, char* name, int* length) {
  *length = wmpi_copy_text(name, MPI_MAX_OBJECT_NAME, type->name);
  return MPI_SUCCESS;
}

int wmpi_Type_create_keyval(MPI_Type_copy_attr_function* copy, MPI_Type_delete_attr_function* discard, int* number,
                            void* state, enum wmpi_language language) {
  return wmpi_make_key(OBJECT_TYPE, (wmpi_callback*)copy, (wmpi_callback*)discard, number, state, language);
}

int wmpi_Type_free_keyval(int* number) { return wmpi_free_key(OBJECT_TYPE, number); }

int wmpi_Type_set_attr(MPI_Datatype type, int number, void* value, enum wmpi_language language) {
  return wmpi_set_attribute(HOLDER(OBJECT_TYPE, type), number, value, language);
}

int wmpi_Type_get_attr(MPI_Datatype type, int number, void* value, int* found, enum wmpi_language language) {
  return wmpi_get_attribute(HOLDER(OBJECT_TYPE, type), number, value, found, language);
}

int wmpi_Type_delete_attr(MPI_Datatype type, int number) {
  return wmpi_delete_attribute(HOLDER(OBJECT_TYPE, type), number);
}

int wmpi_Get_address(const void* location, MPI_Aint* address) {
  *address = (MPI_Aint)location;
  return MPI_SUCCESS;
}

MPI_Aint wmpi_Aint_add(MPI_Aint base, MPI_Aint displacement) { return base + displacement; }

MPI_Aint wmpi_Aint_diff(MPI_Aint first, MPI_Aint second) { return first - second; }

int wmpi_Get_count(const MPI_Status* status, MPI_Datatype type, int* count) {
  const size_t bytes = status->wmpi_bytes;
  *count = bytes == 0                                   ? 0
           : type->size == 0 || bytes % type->size != 0 ? MPI_UNDEFINED
                                                        : as_int((MPI_Count)(bytes / type->size));
  return MPI_SUCCESS;
}

// The first so many bytes of a run of this type hold so many elements. Given either, this adds to the other. It returns
// false if the bytes end inside an element.
static bool measure(MPI_Datatype type, size_t given, bool is_bytes, size_t* other) {
  if (given == 0 || type->size == 0) return given == 0;
  const size_t repeats = type->repeats ?: 1, each = (is_bytes ? type->size : type->elements) / repeats;
  *other += given / each * ((is_bytes ? type->elements : type->size) / repeats);
  given %= each;
  for (size_t i = 0; i < type->block_count; i++) {
    MPI_Datatype part = type->blocks[i].type;
    const size_t taken = weir_min(given, type->blocks[i].count * (is_bytes ? part->size : part->elements));
    if (!measure(part, taken, is_bytes, other)) return false;
    given -= taken;
  }
  return given == 0;
}

int wmpi_Get_elements_x(const MPI_Status* status, MPI_Datatype type, MPI_Count* count) {
  size_t elements = 0;
  *count = measure(type, status->wmpi_bytes, true, &elements) ? (MPI_Count)elements : MPI_UNDEFINED;
  return MPI_SUCCESS;
}

int wmpi_Get_elements(const MPI_Status* status, MPI_Datatype type, int* count) {
  MPI_Count elements = 0;
  wmpi_Get_elements_x(status, type, &elements);
  *count = as_int(elements);
  return MPI_SUCCESS;
}

int wmpi_Status_set_elements_x(MPI_Status* status, MPI_Datatype type, MPI_Count count) {
  size_t bytes = 0;
  REQUIRE(count >= 0 && measure(type, count, false, &bytes), MPI_ERR_COUNT);
  status->wmpi_bytes = bytes;
  return MPI_SUCCESS;
}
