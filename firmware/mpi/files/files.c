// Opening and closing files, and what can be asked of them.
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../interface/entry.h"
#include "../windows/window.h"
#include "file.h"

// That of MPI_FILE_NULL, with which a file starts.
static MPI_Errhandler usual_errhandler = MPI_ERRORS_RETURN;

static MPI_Errhandler* errhandler_of(MPI_File file) {
  return file != MPI_FILE_NULL ? &file->errhandler : &usual_errhandler;
}

int wmpi_raise_File(MPI_File file, int code, const char* call) {
  return wmpi_raise(*errhandler_of(file), file, ADDRESS_OF(file), code, call);
}

int wmpi_file_error(void) {
  static const int classes[][2] = {
      {ENOENT, MPI_ERR_NO_SUCH_FILE},   {EEXIST, MPI_ERR_FILE_EXISTS}, {EACCES, MPI_ERR_ACCESS},
      {EPERM, MPI_ERR_ACCESS},          {EROFS, MPI_ERR_READ_ONLY},    {ENOSPC, MPI_ERR_NO_SPACE},
      {EDQUOT, MPI_ERR_QUOTA},          {EISDIR, MPI_ERR_BAD_FILE},    {ENOTDIR, MPI_ERR_BAD_FILE},
      {ENAMETOOLONG, MPI_ERR_BAD_FILE}, {ELOOP, MPI_ERR_BAD_FILE},     {EBUSY, MPI_ERR_FILE_IN_USE}};
  for (size_t i = 0; i < sizeof classes / sizeof *classes; i++) {
    if (classes[i][0] == errno) return classes[i][1];
  }
  return MPI_ERR_IO;
}

static int outcome(long result) { return result < 0 ? wmpi_file_error() : MPI_SUCCESS; }

int wmpi_agree_on_error(int error, MPI_Comm comm) {
  int worst = error;
  return wmpi_allreduce(span_of(&worst, 1, MPI_INT), MPI_MAX, comm) ?: error ?: worst;
}

static int check_mode(int mode) {
  const int access = mode & (MPI_MODE_RDONLY | MPI_MODE_WRONLY | MPI_MODE_RDWR);
  const int forbidden = access == MPI_MODE_RDONLY ? MPI_MODE_CREATE | MPI_MODE_EXCL
                        : access == MPI_MODE_RDWR ? MPI_MODE_SEQUENTIAL
                                                  : 0;
  return __builtin_popcount(access) == 1 && !(mode & forbidden) && mode >= 0 && mode < 2 * MPI_MODE_SEQUENTIAL
             ? MPI_SUCCESS
             : MPI_ERR_AMODE;
}

static int open_descriptor(MPI_File file, bool creates) {
  int flags = file->mode & MPI_MODE_RDONLY ? O_RDONLY : file->mode & MPI_MODE_WRONLY ? O_WRONLY : O_RDWR;
  if (creates && file->mode & MPI_MODE_CREATE) flags |= file->mode & MPI_MODE_EXCL ? O_CREAT | O_EXCL : O_CREAT;
  return outcome(file->descriptor = open(file->name, flags, 0666));
}

// The first rank goes first, since it may make the file.
static int open_everywhere(MPI_File file) {
  const bool is_first = file->comm->group->rank == 0;
  int first_mode = file->mode;
  TRY(wmpi_broadcast(span_of(&first_mode, 1, MPI_INT), 0, file->comm));
  TRY(wmpi_agree_on_error(check_mode(file->mode)
                              ?: first_mode != file->mode ? MPI_ERR_NOT_SAME
                             : is_first                   ? open_descriptor(file, true)
                                                          : MPI_SUCCESS,
                          file->comm));
  TRY(wmpi_agree_on_error(is_first ? MPI_SUCCESS : open_descriptor(file, false), file->comm));
  TRY(wmpi_File_set_view(file, 0, MPI_BYTE, MPI_BYTE, "native", MPI_INFO_NULL));
  if (!(file->mode & MPI_MODE_APPEND)) return MPI_SUCCESS;
  const int error = wmpi_File_get_size(file, &file->pointer);
  file->shared_pointer = file->pointer;
  return wmpi_agree_on_error(error, file->comm);
}

// Freeing the window is a barrier, so all have closed the file before it is deleted.
static int destroy(MPI_File file, bool deletes) {
  int error = file->descriptor >= 0 ? outcome(close(file->descriptor)) : MPI_SUCCESS;
  MPI_Comm comm = RETAIN(file->comm);
  error = wmpi_Win_free(&file->win) ?: error;
  if (deletes)
    error = wmpi_agree_on_error(comm->group->rank == 0 ? outcome(unlink(file->name)) : MPI_SUCCESS, comm) ?: error;
  wmpi_release_comm(comm);
  wmpi_release_view(&file->view);
  wmpi_release_errhandler(file->errhandler);
  free(file->name);
  free(file);
  return error;
}

int wmpi_File_open(MPI_Comm comm, const char* name, int mode, MPI_Info info, MPI_File* result) {
  (void)info;
  *result = MPI_FILE_NULL;
  MPI_File file = wmpi_allocate(sizeof *file);
  int error = wmpi_Win_create(&file->shared_pointer, sizeof file->shared_pointer, 1, MPI_INFO_NULL, comm, &file->win);
  if (error != MPI_SUCCESS) {
    free(file);
    return error;
  }
  file->descriptor = -1;
  file->mode = mode;
  file->name = wmpi_duplicate(name, strlen(name) + 1);
  file->comm = file->win->comm;
  file->errhandler = RETAIN(usual_errhandler);
  if ((error = open_everywhere(file)) != MPI_SUCCESS) destroy(file, false);
  if (error == MPI_SUCCESS) *result = file;
  return error;
}

int wmpi_File_close(MPI_File* file) {
  MPI_File closed = *file;
  *file = MPI_FILE_NULL;
  return destroy(closed, closed->mode & MPI_MODE_DELETE_ON_CLOSE);
}

int wmpi_File_delete(const char* name, MPI_Info info) {
  (void)info;
  return outcome(unlink(name));
}

int wmpi_File_get_size(MPI_File file, MPI_Offset* size) {
  struct stat facts;
  TRY(outcome(fstat(file->descriptor, &facts)));
  *size = facts.st_size;
  return MPI_SUCCESS;
}

static int resize(MPI_File file, MPI_Offset size, bool may_shrink) {
  REQUIRE(size >= 0, MPI_ERR_ARG);
  REQUIRE(!(file->mode & MPI_MODE_RDONLY), MPI_ERR_READ_ONLY);
  REQUIRE(!(file->mode & MPI_MODE_SEQUENTIAL), MPI_ERR_UNSUPPORTED_OPERATION);
  TRY(wmpi_barrier(file->comm));
  MPI_Offset present = size;
  int error = file->comm->group->rank == 0 ? wmpi_File_get_size(file, &present) : MPI_SUCCESS;
  if (size > present || (size < present && may_shrink)) error = outcome(ftruncate(file->descriptor, size));
  return wmpi_agree_on_error(error, file->comm);
}

int wmpi_File_set_size(MPI_File file, MPI_Offset size) { return resize(file, size, true); }

int wmpi_File_preallocate(MPI_File file, MPI_Offset size) { return resize(file, size, false); }

int wmpi_File_get_group(MPI_File file, MPI_Group* group) { return wmpi_Comm_group(file->comm, group); }

int wmpi_File_get_amode(MPI_File file, int* mode) {
  *mode = file->mode;
  return MPI_SUCCESS;
}

// No hint changes what a file does.
int wmpi_File_set_info(MPI_File file, MPI_Info info) {
  (void)file, (void)info;
  return MPI_SUCCESS;
}

int wmpi_File_get_info(MPI_File file, MPI_Info* info) {
  wmpi_Info_create(info);
  return strlen(file->name) <= MPI_MAX_INFO_VAL ? wmpi_Info_set(*info, "filename", file->name) : MPI_SUCCESS;
}

int wmpi_File_set_atomicity(MPI_File file, int is_atomic) {
  file->is_atomic = is_atomic;
  return wmpi_barrier(file->comm);
}

int wmpi_File_get_atomicity(MPI_File file, int* is_atomic) {
  *is_atomic = file->is_atomic;
  return MPI_SUCCESS;
}

// Nothing is buffered, and all ranks see a write at once.
int wmpi_File_sync(MPI_File file) { return wmpi_check_unsplit(file); }

int wmpi_File_create_errhandler(MPI_File_errhandler_function* function, MPI_Errhandler* handler,
                                enum wmpi_language language) {
  return wmpi_make_errhandler(OBJECT_FILE, (wmpi_callback*)function, language, handler);
}

int wmpi_File_set_errhandler(MPI_File file, MPI_Errhandler handler) {
  return wmpi_replace_errhandler(OBJECT_FILE, errhandler_of(file), handler);
}

int wmpi_File_get_errhandler(MPI_File file, MPI_Errhandler* handler) {
  *handler = RETAIN(*errhandler_of(file));
  return MPI_SUCCESS;
}

int wmpi_File_call_errhandler(MPI_File file, int code) {
  wmpi_raise_File(file, code, "MPI_File_call_errhandler");
  return MPI_SUCCESS;
}
