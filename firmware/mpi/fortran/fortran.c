// What Fortran needs beyond the bindings of calls: its strings, its special variables and its predefined callbacks.
#include "fortran.h"

#include <string.h>

// No text starts with this, in ASCII or in UTF-8.
#define UNSET '\xff'

_Alignas(16) MPI_Fint wmpi_f_bottom_[1], wmpi_f_in_place_[1], wmpi_f_status_ignore_[6], wmpi_f_statuses_ignore_[6];
MPI_Fint *MPI_F_STATUS_IGNORE = wmpi_f_status_ignore_, *MPI_F_STATUSES_IGNORE = wmpi_f_statuses_ignore_;

char* wmpi_c_string(const char* text, size_t length, bool trims_start) {
  while (length != 0 && text[length - 1] == ' ') length--;
  for (; trims_start && length != 0 && *text == ' '; length--) text++;
  return memcpy(wmpi_allocate(length + 1), text, length);
}

char* wmpi_unset_string(int room) { return memset(wmpi_allocate_unset(room > 0 ? room : 1), UNSET, 1); }

void wmpi_give_string(char* string, char* text, size_t length) {
  if (*string != UNSET) memcpy(memset(text, ' ', length), string, strnlen(string, length));
  free(string);
}

static void copy_nothing(MPI_Fint* handle, int* key, void* state, void* value, void* copy, int* keep, int* error) {
  (void)handle, (void)key, (void)state, (void)value, (void)copy;
  *keep = false;
  *error = MPI_SUCCESS;
}

#define DUPLICATOR(name, Value)                                                                               \
  void name(MPI_Fint* handle, int* key, void* state, const Value* value, void* copy, int* keep, int* error) { \
    copy_nothing(handle, key, state, NULL, copy, keep, error);                                                \
    memcpy(copy, value, sizeof *value);                                                                       \
    *keep = true;                                                                                             \
  }

static void delete_nothing(MPI_Fint* handle, int* key, void* value, void* state, int* error) {
  (void)handle, (void)key, (void)value, (void)state;
  *error = MPI_SUCCESS;
}

#define CALLBACKS(prefix, Value)                                                         \
  DUPLICATOR(prefix##dup_fn_, Value)                                                     \
  __typeof__(copy_nothing) prefix##null_copy_fn_ __attribute__((alias("copy_nothing"))); \
  __typeof__(delete_nothing) prefix##null_delete_fn_ __attribute__((alias("delete_nothing")));

CALLBACKS(mpi_, MPI_Fint)
CALLBACKS(mpi_comm_, MPI_Aint)
CALLBACKS(mpi_type_, MPI_Aint)
CALLBACKS(mpi_win_, MPI_Aint)

// Only its address matters.
void mpi_conversion_fn_null_(void) { wmpi_fatal("MPI_CONVERSION_FN_NULL is not for a program to call"); }

// The compiler cannot see that this leaves the variable alone, which is all that it is for.
void mpi_f_sync_reg_(void* variable) { (void)variable; }

// Only mpi_f08 has somewhere to put the address.
void mpi_buffer_detach_f08(void* address, MPI_Fint* size, MPI_Fint* ierror) {
  *ERROR_PLACE(ierror) = MPI_Buffer_detach(address, size);
}
__typeof__(mpi_buffer_detach_f08) pmpi_buffer_detach_f08 __attribute__((alias("mpi_buffer_detach_f08")));
