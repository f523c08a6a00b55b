// MPI-IO, against what stdio finds in the file.
#include <stdio.h>

#include "checks.h"

#define NAME "checks.data"
#define ROWS 5

static MPI_File open_new(void) {
  MPI_File file;
  CHECK(MPI_File_open(WORLD, NAME, MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_RDWR, MPI_INFO_NULL, &file) ==
        MPI_SUCCESS);
  return file;
}

// Closes and deletes the file, which must have just so many bytes.
static void take_contents(MPI_File* file, void* contents, size_t bytes) {
  MPI_File_close(file);
  MPI_Barrier(WORLD);
  FILE* plain = fopen(NAME, "rb");
  CHECK(plain != NULL && fread(contents, 1, bytes, plain) == bytes && fgetc(plain) == EOF);
  if (plain != NULL) fclose(plain);
  MPI_Barrier(WORLD);
  if (rank == 0) CHECK(MPI_File_delete(NAME, MPI_INFO_NULL) == MPI_SUCCESS);
  MPI_Barrier(WORLD);
}

// After a header of one item, each rank has a column of a matrix.
static void check_view(void) {
  MPI_File file = open_new();
  MPI_Datatype column;
  MPI_Type_create_subarray(2, (int[]){ROWS, size}, (int[]){ROWS, 1}, (int[]){0, rank}, MPI_ORDER_C, MPI_INT, &column);
  MPI_Type_commit(&column);
  int values[ROWS], again[2], all[1 + ROWS * size];
  for (int row = 0; row < ROWS; row++) values[row] = 1 + row * size + rank;
  if (rank == 0) MPI_File_write_at(file, 0, &(int){0}, 1, MPI_INT, MPI_STATUS_IGNORE);
  MPI_Datatype backwards;
  MPI_Type_create_indexed_block(2, 1, (int[]){1, 0}, MPI_INT, &backwards);
  MPI_Type_commit(&backwards);
  CHECK(class_of(MPI_File_set_view(file, 0, MPI_INT, backwards, "native", MPI_INFO_NULL)) == MPI_ERR_IO);
  MPI_Type_free(&backwards);
  MPI_File_set_view(file, sizeof(int), MPI_INT, column, "native", MPI_INFO_NULL);
  MPI_Type_free(&column);
  MPI_Status status;
  MPI_File_write_all(file, values, ROWS, MPI_INT, &status);
  CHECK(count_of(&status, MPI_INT) == ROWS);
  MPI_Offset position, offset;
  MPI_File_seek(file, -2, MPI_SEEK_CUR);
  MPI_File_get_position(file, &position);
  MPI_File_get_byte_offset(file, position, &offset);
  CHECK(position == ROWS - 2 && offset == values[ROWS - 2] * (MPI_Offset)sizeof(int));
  MPI_Request request;
  MPI_File_iread(file, again, 2, MPI_INT, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  CHECK(again[0] == values[ROWS - 2] && again[1] == values[ROWS - 1]);
  take_contents(&file, all, sizeof all);
  for (int i = 0; i < COUNT(all); i++) CHECK(all[i] == i);
}

// First in the order of the ranks, and then in any.
static void check_shared_pointer(void) {
  MPI_File file = open_new();
  const char letter = (char)('a' + rank);
  char all[2 * size];
  MPI_File_write_ordered_begin(file, &letter, 1, MPI_CHAR);
  MPI_File_write_ordered_end(file, &letter, MPI_STATUS_IGNORE);
  MPI_Barrier(WORLD);
  MPI_File_write_shared(file, &letter, 1, MPI_CHAR, MPI_STATUS_IGNORE);
  take_contents(&file, all, sizeof all);
  CHECK(all[rank] == letter && memchr(all + size, letter, size) != NULL);
}

static void check_external32(void) {
  MPI_File file = open_new();
  unsigned char all[size][4];
  MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "external32", MPI_INFO_NULL);
  MPI_File_write_at(file, rank, &(int){0x01020300 + rank}, 1, MPI_INT, MPI_STATUS_IGNORE);
  take_contents(&file, all, sizeof all);
  CHECK(memcmp(all[right], (unsigned char[]){1, 2, 3, (unsigned char)right}, 4) == 0);
}

void check_files(void) {
  MPI_File file;
  CHECK(class_of(MPI_File_open(WORLD, NAME, MPI_MODE_RDONLY, MPI_INFO_NULL, &file)) == MPI_ERR_NO_SUCH_FILE);
  check_view();
  check_shared_pointer();
  check_external32();
}
