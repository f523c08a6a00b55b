// The datatypes of Fortran's kinds, as gfortran has them.
#include <string.h>

#include "types.h"

static const struct kind {
  int type_class, precision, range;
  MPI_Datatype type;
} kinds[] = {
    {MPI_TYPECLASS_INTEGER, 0, 2, MPI_INTEGER1},      {MPI_TYPECLASS_INTEGER, 0, 4, MPI_INTEGER2},
    {MPI_TYPECLASS_INTEGER, 0, 9, MPI_INTEGER4},      {MPI_TYPECLASS_INTEGER, 0, 18, MPI_INTEGER8},
    {MPI_TYPECLASS_INTEGER, 0, 38, MPI_INTEGER16},    {MPI_TYPECLASS_REAL, 6, 37, MPI_REAL4},
    {MPI_TYPECLASS_REAL, 15, 307, MPI_REAL8},         {MPI_TYPECLASS_REAL, 33, 4931, MPI_REAL16},
    {MPI_TYPECLASS_COMPLEX, 6, 37, MPI_COMPLEX8},     {MPI_TYPECLASS_COMPLEX, 15, 307, MPI_COMPLEX16},
    {MPI_TYPECLASS_COMPLEX, 33, 4931, MPI_COMPLEX32},
};
static const struct kind* const end_of_kinds = kinds + sizeof kinds / sizeof *kinds;

// Such a type is a predefined one that remembers its arguments. The same arguments give the same type.
static struct selected {
  struct wmpi_type type;
  struct selected* next;
}* selected;

static int select_kind(int type_class, int combiner, int precision, int range, MPI_Datatype* type) {
  const int count = type_class == MPI_TYPECLASS_INTEGER ? 1 : 2, *integers = (int[]){precision, range} + 2 - count;
  for (struct selected* one = selected; one != NULL; one = one->next) {
    *type = &one->type;
    if (one->type.recipe->combiner == combiner &&
        memcmp(one->type.recipe->integers, integers, count * sizeof(int)) == 0)
      return MPI_SUCCESS;
  }
  const struct kind* kind = kinds;
  while (kind < end_of_kinds && (kind->type_class != type_class || kind->precision < precision || kind->range < range))
    kind++;
  *type = MPI_DATATYPE_NULL;
  REQUIRE(kind < end_of_kinds && (precision != MPI_UNDEFINED || range != MPI_UNDEFINED), MPI_ERR_ARG);
  selected = wmpi_duplicate(&(struct selected){*kind->type, selected}, sizeof *selected);
  *type = &selected->type;
  (*type)->number = 0;
  (*type)->name = "";
  (*type)->owns_name = false;
  (*type)->attributes = NULL;
  (*type)->recipe = wmpi_make_recipe(combiner, count, 0, 0);
  memcpy((*type)->recipe->integers, integers, count * sizeof(int));
  return MPI_SUCCESS;
}

int wmpi_Type_create_f90_integer(int range, MPI_Datatype* type) {
  return select_kind(MPI_TYPECLASS_INTEGER, MPI_COMBINER_F90_INTEGER, MPI_UNDEFINED, range, type);
}

int wmpi_Type_create_f90_real(int precision, int range, MPI_Datatype* type) {
  return select_kind(MPI_TYPECLASS_REAL, MPI_COMBINER_F90_REAL, precision, range, type);
}

int wmpi_Type_create_f90_complex(int precision, int range, MPI_Datatype* type) {
  return select_kind(MPI_TYPECLASS_COMPLEX, MPI_COMBINER_F90_COMPLEX, precision, range, type);
}

int wmpi_Type_match_size(int type_class, int size, MPI_Datatype* type) {
  const struct kind* kind = kinds;
  while (kind < end_of_kinds && (kind->type_class != type_class || (int)kind->type->size != size)) kind++;
  REQUIRE(kind < end_of_kinds, MPI_ERR_ARG);
  *type = kind->type;
  return MPI_SUCCESS;
}
