// Reading and writing.
#include <stdlib.h>
#include <unistd.h>

#include "../collectives.h"
#include "../interface/entry.h"
#include "file.h"

// An access that has been checked.
struct access {
  MPI_File file;
  struct span span;
  bool reads;
  MPI_Offset bytes, etypes;  // in the file
};

static int prepare(struct access* access, bool needs_seeking) {
  MPI_File file = access->file;
  TRY(wmpi_check_span(access->span));
  REQUIRE(!(file->mode & (access->reads ? MPI_MODE_WRONLY : MPI_MODE_RDONLY)),
          access->reads ? MPI_ERR_ACCESS : MPI_ERR_READ_ONLY);
  REQUIRE(!needs_seeking || !(file->mode & MPI_MODE_SEQUENTIAL), MPI_ERR_UNSUPPORTED_OPERATION);
  MPI_Datatype in_file = MPI_BYTE;
  const int error = wmpi_type_in_file(file->view.representation, access->span.type, &in_file);
  access->bytes = access->span.count * (MPI_Offset)in_file->size;
  wmpi_release_type(in_file);
  if (error != MPI_SUCCESS || access->bytes == 0) return error;
  REQUIRE(file->view.bytes != 0 && access->bytes % file->view.etype_bytes == 0, MPI_ERR_TYPE);
  access->etypes = access->bytes / file->view.etype_bytes;
  return MPI_SUCCESS;
}

// A read stops at the end of the file.
static int move(const struct access* access, MPI_Offset position, char* data, size_t* moved) {
  MPI_File file = access->file;
  for (*moved = 0; (MPI_Offset)*moved < access->bytes;) {
    const struct stretch place = wmpi_locate(&file->view, position * file->view.etype_bytes + (MPI_Offset)*moved);
    const size_t bytes = weir_min(place.bytes, access->bytes - (MPI_Offset)*moved);
    const ssize_t done = access->reads ? pread(file->descriptor, data + *moved, bytes, place.offset)
                                       : pwrite(file->descriptor, data + *moved, bytes, place.offset);
    if (done <= 0) return done < 0 ? wmpi_file_error() : access->reads ? MPI_SUCCESS : MPI_ERR_IO;
    *moved += done;
  }
  return MPI_SUCCESS;
}

static int move_atomically(const struct access* access, MPI_Offset position, char* data, size_t* moved) {
  TRY(wmpi_Win_lock(access->reads ? MPI_LOCK_SHARED : MPI_LOCK_EXCLUSIVE, 0, 0, access->file->win));
  const int error = move(access, position, data, moved);
  return wmpi_Win_unlock(0, access->file->win) ?: error;
}

static int perform(const struct access* access, MPI_Offset position, MPI_Status* status) {
  REQUIRE(position >= 0, MPI_ERR_ARG);
  const struct representation* representation = access->file->view.representation;
  char* staging = is_native(representation) && is_contiguous(access->span) ? NULL : wmpi_allocate_unset(access->bytes);
  size_t moved = 0, in_memory = 0;
  int error = staging && !access->reads
                  ? wmpi_convert(representation, access->span, staging, access->bytes, false, &in_memory)
                  : MPI_SUCCESS;
  error = error
              ?: (access->file->is_atomic ? move_atomically : move)(access, position,
                                                                    staging ?: span_start(access->span), &moved);
  if (staging && access->reads)
    error = error ?: wmpi_convert(representation, access->span, staging, moved, true, &in_memory);
  MPI_Status outcome = empty_status(MPI_ANY_SOURCE);
  outcome.wmpi_bytes = error != MPI_SUCCESS ? 0 : staging ? in_memory : moved;
  report_status(status, outcome);
  free(staging);
  return error;
}

static int at_offset(struct access access, MPI_Offset position, MPI_Status* status) {
  return prepare(&access, true) ?: perform(&access, position, status);
}

static int at_own_pointer(struct access access, MPI_Status* status) {
  TRY(prepare(&access, true));
  access.file->pointer += access.etypes;
  return perform(&access, access.file->pointer - access.etypes, status);
}

static int at_shared_pointer(struct access access, MPI_Status* status) {
  MPI_Offset position = 0;
  TRY(prepare(&access, false) ?: wmpi_update_shared_pointer(access.file, MPI_SUM, access.etypes, &position));
  return perform(&access, position, status);
}

// The last rank learns the total, and moves the pointer for all.
static int in_order(struct access access, MPI_Status* status) {
  MPI_Comm comm = access.file->comm;
  const int last = comm->group->size - 1, error = prepare(&access, false);
  MPI_Offset end = 0, start = 0;
  TRY(wmpi_Scan(&access.etypes, &end, 1, MPI_OFFSET, MPI_SUM, comm));
  if (comm->group->rank == last) TRY(wmpi_update_shared_pointer(access.file, MPI_SUM, end, &start));
  TRY(wmpi_broadcast(span_of(&start, 1, MPI_OFFSET), last, comm));
  return error ?: perform(&access, start + end - access.etypes, status);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types.
#define ACCESSES(verb, Buffer, is_read)                                                                       \
  int wmpi_File_##verb##_at(MPI_File file, MPI_Offset position, Buffer* buffer, int count, MPI_Datatype type, \
                            MPI_Status* status) {                                                             \
    return at_offset((struct access){file, span_of(buffer, count, type), is_read, 0, 0}, position, status);   \
  }                                                                                                           \
  AT_POINTER(wmpi_File_##verb, Buffer, is_read, at_own_pointer)                                               \
  AT_POINTER(wmpi_File_##verb##_shared, Buffer, is_read, at_shared_pointer)                                   \
  AT_POINTER(wmpi_File_##verb##_ordered, Buffer, is_read, in_order)

#define AT_POINTER(name, Buffer, is_read, how)                                                \
  int name(MPI_File file, Buffer* buffer, int count, MPI_Datatype type, MPI_Status* status) { \
    return how((struct access){file, span_of(buffer, count, type), is_read, 0, 0}, status);   \
  }
// NOLINTEND(bugprone-macro-parentheses)

ACCESSES(read, void, true)
ACCESSES(write, const void, false)

int wmpi_check_unsplit(MPI_File file) { return file->is_split ? MPI_ERR_IO : MPI_SUCCESS; }

int wmpi_begin_split(MPI_File file, const MPI_Status* status) {
  file->is_split = true;
  file->split_status = *status;
  return MPI_SUCCESS;
}

int wmpi_end_split(MPI_File file, MPI_Status* status) {
  REQUIRE(file->is_split, MPI_ERR_IO);
  file->is_split = false;
  report_status(status, file->split_status);
  return MPI_SUCCESS;
}
