// Views of a file, and the pointers into them.
#include <stdlib.h>

#include "../collectives.h"
#include "../types/types.h"
#include "file.h"

// It only counts them while the view has no room for them.
static bool add_stretch(void* state, char* start, size_t bytes, MPI_Datatype type) {
  (void)type;
  struct view* view = state;
  struct stretch* last = view->stretches && view->stretch_count != 0 ? &view->stretches[view->stretch_count - 1] : NULL;
  if (last != NULL && last->offset + last->bytes == (MPI_Offset)start) {
    last->bytes += (MPI_Offset)bytes;
  } else if (view->stretches != NULL) {
    view->stretches[view->stretch_count++] =
        (struct stretch){(MPI_Offset)start, (MPI_Offset)bytes, last ? last->before + last->bytes : 0};
  } else {
    view->stretch_count++;
  }
  return true;
}

static int check_order(const struct view* view, bool may_overlap) {
  MPI_Offset least = 0;
  for (const struct stretch* one = view->stretches; one < view->stretches + view->stretch_count; one++) {
    REQUIRE(one->offset >= least, ERR_BAD_VIEW);
    least = one->offset + (may_overlap ? 0 : one->bytes);
  }
  return MPI_SUCCESS;
}

static int lay_out(struct view* view) {
  MPI_Datatype etype = MPI_BYTE, filetype = MPI_BYTE;
  int error = wmpi_type_in_file(view->representation, view->etype, &etype)
                  ?: wmpi_type_in_file(view->representation, view->filetype, &filetype);
  view->etype_bytes = (MPI_Offset)etype->size;
  view->bytes = (MPI_Offset)filetype->size;
  view->extent = wmpi_extent(filetype);
  wmpi_walk(span_of(NULL, 1, filetype), GRAIN_BYTES, add_stretch, view);
  view->stretches = wmpi_allocate_unset(view->stretch_count * sizeof(struct stretch));
  view->stretch_count = 0;
  wmpi_walk(span_of(NULL, 1, filetype), GRAIN_BYTES, add_stretch, view);
  if (view->bytes != 0 && (view->etype_bytes == 0 || view->bytes % view->etype_bytes != 0))
    error = error ?: MPI_ERR_TYPE;
  wmpi_release_type(etype);
  wmpi_release_type(filetype);
  return error;
}

void wmpi_release_view(struct view* view) {
  if (view->etype == MPI_DATATYPE_NULL) return;
  wmpi_release_type(view->etype);
  wmpi_release_type(view->filetype);
  free(view->stretches);
}

struct stretch wmpi_locate(const struct view* view, MPI_Offset byte) {
  if (view->bytes == 0) return (struct stretch){.offset = view->displacement};
  const MPI_Offset within = byte % view->bytes;
  const struct stretch* found = view->stretches;
  for (size_t count = view->stretch_count; count > 1; count -= count / 2) {
    if (found[count / 2].before <= within) found += count / 2;
  }
  const bool is_endless = found->bytes == view->bytes && view->bytes == view->extent;
  return (struct stretch){
      view->displacement + byte / view->bytes * view->extent + found->offset + within - found->before,
      is_endless ? INT64_MAX : found->before + found->bytes - within, byte};
}

int wmpi_end_of_view(MPI_File file, MPI_Offset* position) {
  const struct view* view = &file->view;
  MPI_Offset size = 0, before = -1;
  TRY(wmpi_File_get_size(file, &size));
  // By bisection, since offsets in a view never fall.
  *position = view->bytes == 0 || view->extent <= 0 ? 0 : (size / view->extent + 1) * (view->bytes / view->etype_bytes);
  while (*position - before > 1) {
    const MPI_Offset middle = before + (*position - before) / 2;
    *(wmpi_locate(view, middle * view->etype_bytes).offset >= size ? position : &before) = middle;
  }
  return MPI_SUCCESS;
}

int wmpi_update_shared_pointer(MPI_File file, MPI_Op op, MPI_Offset value, MPI_Offset* before) {
  TRY(wmpi_Win_lock(MPI_LOCK_SHARED, 0, MPI_MODE_NOCHECK, file->win));
  const int error = wmpi_Fetch_and_op(&value, before, MPI_OFFSET, 0, 0, op, file->win);
  return wmpi_Win_unlock(0, file->win) ?: error;
}

int wmpi_File_set_view(MPI_File file, MPI_Offset displacement, MPI_Datatype etype, MPI_Datatype filetype,
                       const char* representation, MPI_Info info) {
  (void)info;
  TRY(wmpi_check_items(0, etype) ?: wmpi_check_items(0, filetype) ?: wmpi_barrier(file->comm));
  if (displacement == MPI_DISPLACEMENT_CURRENT && file->mode & MPI_MODE_SEQUENTIAL) {
    MPI_Offset position = file->shared_pointer;
    TRY(wmpi_broadcast(span_of(&position, 1, MPI_OFFSET), 0, file->comm)
            ?: wmpi_File_get_byte_offset(file, position, &displacement));
  }
  struct view view = {.displacement = displacement, .etype = RETAIN(etype), .filetype = RETAIN(filetype)};
  int error = displacement < 0 ? MPI_ERR_ARG : wmpi_find_representation(representation, &view.representation) ?: lay_out(&view);
  error = error ?: check_order(&view, file->mode & MPI_MODE_RDONLY);
  if (error == MPI_SUCCESS) file->shared_pointer = 0;
  error = wmpi_agree_on_error(error, file->comm);
  wmpi_release_view(error != MPI_SUCCESS ? &view : &file->view);
  TRY(error);
  file->view = view;
  file->pointer = 0;
  return MPI_SUCCESS;
}

int wmpi_File_get_view(MPI_File file, MPI_Offset* displacement, MPI_Datatype* etype, MPI_Datatype* filetype,
                       char* representation) {
  *displacement = file->view.displacement;
  *etype = wmpi_share_type(file->view.etype);
  *filetype = wmpi_share_type(file->view.filetype);
  wmpi_copy_text(representation, MPI_MAX_DATAREP_STRING, file->view.representation->name);
  return MPI_SUCCESS;
}

int wmpi_File_get_type_extent(MPI_File file, MPI_Datatype type, MPI_Aint* extent) {
  MPI_Datatype in_file = MPI_BYTE;
  const int error = wmpi_type_in_file(file->view.representation, type, &in_file);
  *extent = wmpi_extent(in_file);
  wmpi_release_type(in_file);
  return error;
}

int wmpi_File_get_byte_offset(MPI_File file, MPI_Offset position, MPI_Offset* offset) {
  REQUIRE(position >= 0, MPI_ERR_ARG);
  *offset = wmpi_locate(&file->view, position * file->view.etype_bytes).offset;
  return MPI_SUCCESS;
}

static int seek(MPI_File file, MPI_Offset offset, int whence, MPI_Offset* position) {
  REQUIRE(!(file->mode & MPI_MODE_SEQUENTIAL), MPI_ERR_UNSUPPORTED_OPERATION);
  REQUIRE(whence >= MPI_SEEK_SET && whence <= MPI_SEEK_END, MPI_ERR_ARG);
  MPI_Offset origin = whence == MPI_SEEK_CUR ? *position : 0;
  if (whence == MPI_SEEK_END) TRY(wmpi_end_of_view(file, &origin));
  REQUIRE(origin + offset >= 0, MPI_ERR_ARG);
  *position = origin + offset;
  return MPI_SUCCESS;
}

int wmpi_File_seek(MPI_File file, MPI_Offset offset, int whence) { return seek(file, offset, whence, &file->pointer); }

int wmpi_File_seek_shared(MPI_File file, MPI_Offset offset, int whence) {
  TRY(wmpi_barrier(file->comm));
  return wmpi_agree_on_error(
      file->comm->group->rank == 0 ? seek(file, offset, whence, &file->shared_pointer) : MPI_SUCCESS, file->comm);
}

int wmpi_File_get_position(MPI_File file, MPI_Offset* position) {
  REQUIRE(!(file->mode & MPI_MODE_SEQUENTIAL), MPI_ERR_UNSUPPORTED_OPERATION);
  *position = file->pointer;
  return MPI_SUCCESS;
}

int wmpi_File_get_position_shared(MPI_File file, MPI_Offset* position) {
  return wmpi_update_shared_pointer(file, MPI_NO_OP, 0, position);
}
