// A stream's position, which leaves out what was read ahead or pushed back.
#include <errno.h>
#include <unistd.h>

#include "stream.h"

// For a stream of picolibc's own, such as that of fmemopen().
static off_t move_other(FILE* file, off_t offset, int whence) {
  const struct __file_ext* other = (struct __file_ext*)file;
  if ((file->flags & __SEXT) != 0 && other->seek != NULL) return other->seek(file, offset, whence);
  errno = ESPIPE;
  return -1;
}

static int ahead(FILE* file) { return stream_of(file) != NULL ? unread_bytes(stream_of(file)) : file->unget != 0; }

static off_t tell(FILE* file) {
  const struct stream* stream = stream_of(file);
  const int held = stream != NULL ? stream->output_bytes : 0;
  const off_t position = stream == NULL
                             ? move_other(file, 0, SEEK_CUR)
                             : weir_posix_lseek(stream->descriptor, 0, held && stream->appends ? SEEK_END : SEEK_CUR);
  return position < 0 ? -1 : position + held - ahead(file);
}

static int seek(FILE* file, off_t offset, int whence) {
  struct stream* stream = stream_of(file);
  if (whence == SEEK_CUR) offset -= ahead(file);
  if (stream != NULL) {
    if ((stream->output_bytes != 0 && fflush(file) != 0) || weir_posix_lseek(stream->descriptor, offset, whence) < 0)
      return -1;
    stream->input_at = stream->input_end = 0;
  } else if (move_other(file, offset, whence) < 0) {
    return -1;
  }
  file->unget = 0;
  file->flags &= ~__SEOF;
  return 0;
}

REPLACEABLE off_t ftello(FILE* file) { return tell(file); }

REPLACEABLE int fseeko(FILE* file, off_t offset, int whence) { return seek(file, offset, whence); }

REPLACEABLE long ftell(FILE* file) { return tell(file); }

REPLACEABLE int fseek(FILE* file, long offset, int whence) { return seek(file, offset, whence); }

REPLACEABLE int fgetpos(FILE* file, fpos_t* position) {
  *position = tell(file);
  return *position < 0 ? -1 : 0;
}

// picolibcs declare it in different ways, so it gets its name only in the assembler.
REPLACEABLE int weir_set_position(FILE* file, const fpos_t* position) __asm__("fsetpos");
int weir_set_position(FILE* file, const fpos_t* position) { return seek(file, (off_t)*position, SEEK_SET); }
