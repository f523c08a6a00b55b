// MPI-IO. Each rank opens the file itself, and reads and writes its own data.
#pragma once

#include "../core.h"

// How data lies in a file.
struct representation {
  char name[MPI_MAX_DATAREP_STRING];
  bool is_external32;
  // A program's own has these.
  wmpi_callback *read, *write, *extent;
  void* state;
  enum wmpi_language language;
  const struct representation* next;
};

// Bytes of a filetype that are adjacent in the file.
struct stretch {
  MPI_Offset offset, bytes;
  MPI_Offset before;  // the bytes of the earlier ones
};

struct view {
  MPI_Offset displacement;
  MPI_Datatype etype, filetype;
  const struct representation* representation;
  // These count bytes in the file. The filetype is repeated without end.
  MPI_Offset etype_bytes, bytes, extent;
  struct stretch* stretches;
  size_t stretch_count;
};

struct wmpi_file {
  int descriptor;
  int mode;
  char* name;
  MPI_Comm comm;                       // the window's
  MPI_Win win;                         // It holds the shared pointer at rank 0, and its lock makes accesses atomic.
  MPI_Offset pointer, shared_pointer;  // in etypes
  struct view view;
  bool is_atomic;
  bool is_split;
  MPI_Status split_status;
  MPI_Errhandler errhandler;
};

// The class of the error in errno.
int wmpi_file_error(void);
// Collective. Gives every rank an error if any has one.
int wmpi_agree_on_error(int error, MPI_Comm comm);

void wmpi_release_view(struct view* view);
// Where a byte of the view's data is in the file, and how many bytes are adjacent from there on.
struct stretch wmpi_locate(const struct view* view, MPI_Offset byte);
// The first etype that lies wholly at or after the end of the file.
int wmpi_end_of_view(MPI_File file, MPI_Offset* position);
// Applies MPI_SUM, MPI_REPLACE or MPI_NO_OP to the shared pointer, and gives what that was before.
int wmpi_update_shared_pointer(MPI_File file, MPI_Op op, MPI_Offset value, MPI_Offset* before);

int wmpi_find_representation(const char* name, const struct representation** found);
// Gives a type of bytes that lies as the other does in a file. The caller releases it.
int wmpi_type_in_file(const struct representation* representation, MPI_Datatype type, MPI_Datatype* result);
// Converts to or from the packed form of the file, and gives the bytes that this is in memory.
int wmpi_convert(const struct representation* representation, struct span span, char* in_file, size_t bytes, bool reads,
                 size_t* bytes_in_memory);

static inline bool is_native(const struct representation* representation) {
  return !representation->is_external32 && representation->extent == NULL;
}
