// Derived datatypes: their bounds, and which data they move.
#include "checks.h"

enum { CELLS = 64 };

static bool has_bounds(MPI_Datatype type, int bytes, MPI_Aint lb, MPI_Aint extent) {
  int actual_bytes = 0;
  MPI_Aint actual_lb = 0, actual_extent = 0;
  MPI_Type_size(type, &actual_bytes);
  MPI_Type_get_extent(type, &actual_lb, &actual_extent);
  return actual_bytes == bytes && actual_lb == lb && actual_extent == extent;
}

// `count` of the type, based at cell `base`, must stand for just these cells in this order. Frees the type.
static void check_cells(MPI_Datatype type, int count, int base, int length, const int cells[]) {
  int all[CELLS], some[CELLS], back[CELLS] = {0};
  for (int i = 0; i < CELLS; i++) all[i] = i + 1;
  MPI_Status status;
  MPI_Type_commit(&type);
  MPI_Sendrecv(all + base, count, type, right, 0, some, CELLS, MPI_INT, left, 0, WORLD, &status);
  CHECK(count_of(&status, MPI_INT) == length);
  for (int i = 0; i < length; i++) CHECK(some[i] == cells[i] + 1);

  // All but the last come back, into a receive that outlives its type.
  MPI_Request receive;
  MPI_Datatype copy;
  MPI_Type_dup(type, &copy);
  MPI_Irecv(back + base, count, copy, right, 1, WORLD, &receive);
  MPI_Type_free(&copy);
  MPI_Send(some, length - 1, MPI_INT, left, 1, WORLD);
  MPI_Wait(&receive, &status);
  int elements = 0;
  MPI_Get_elements(&status, type, &elements);
  CHECK(elements == length - 1 && count_of(&status, type) == MPI_UNDEFINED);
  for (int i = 0; i < length - 1; i++) back[cells[i]] -= cells[i] + 1;
  for (int i = 0; i < CELLS; i++) CHECK(back[i] == 0);
  MPI_Type_free(&type);
  CHECK(type == MPI_DATATYPE_NULL);
}

#define CHECK_CELLS(type, count, base, ...) \
  check_cells(type, count, base, COUNT(((int[]){__VA_ARGS__})), (int[]){__VA_ARGS__})

static void check_layouts(void) {
  MPI_Datatype type, inner, middle;
  MPI_Type_contiguous(3, MPI_INT, &type);
  CHECK_CELLS(type, 2, 1, 1, 2, 3, 4, 5, 6);
  MPI_Type_vector(2, 2, 3, MPI_INT, &type);
  CHECK(has_bounds(type, 16, 0, 20));
  CHECK_CELLS(type, 2, 0, 0, 1, 3, 4, 5, 6, 8, 9);
  MPI_Type_vector(3, 1, -1, MPI_INT, &type);
  CHECK(has_bounds(type, 12, -8, 12));
  CHECK_CELLS(type, 2, 5, 5, 4, 3, 8, 7, 6);
  MPI_Type_indexed(3, (int[]){2, 0, 1}, (int[]){1, 40, 0}, MPI_INT, &type);
  CHECK(has_bounds(type, 12, 0, 12));
  CHECK_CELLS(type, 1, 0, 1, 2, 0);
  MPI_Type_create_hindexed(2, (int[]){1, 2}, (MPI_Aint[]){8, 12}, MPI_INT, &type);
  CHECK_CELLS(type, 2, 0, 2, 3, 4, 5, 6, 7);
  MPI_Type_create_subarray(2, (int[]){4, 5}, (int[]){2, 2}, (int[]){1, 3}, MPI_ORDER_C, MPI_INT, &type);
  CHECK_CELLS(type, 2, 0, 8, 9, 13, 14, 28, 29, 33, 34);

  MPI_Type_vector(2, 1, 2, MPI_INT, &inner);
  MPI_Type_contiguous(2, inner, &middle);
  MPI_Type_create_hvector(2, 1, 40, middle, &type);
  MPI_Type_free(&middle);
  CHECK_CELLS(type, 1, 0, 0, 2, 3, 5, 10, 12, 13, 15);
  MPI_Type_create_resized(inner, 0, sizeof(int), &type);
  MPI_Type_free(&inner);
  CHECK(has_bounds(type, 8, 0, 4));
  CHECK_CELLS(type, 2, 0, 0, 2, 1, 3);
}

static void check_structs(void) {
  struct record {
    char letter;
    double weight;
    short codes[3];
  } sent[2] = {{'a', 0.5, {1, 2, 3}}, {'b', rank, {4, 5, 6}}}, received[2] = {{0, 0, {0}}};
  const MPI_Datatype members[] = {MPI_CHAR, MPI_DOUBLE, MPI_SHORT};
  MPI_Aint offsets[] = {offsetof(struct record, letter), offsetof(struct record, weight),
                        offsetof(struct record, codes)};
  MPI_Datatype type, absolute;
  MPI_Type_create_struct(3, (int[]){1, 1, 3}, offsets, members, &type);
  MPI_Type_commit(&type);
  CHECK(has_bounds(type, 15, 0, sizeof(struct record)));

  char packed[100];
  int position = 0, bound = 0;
  MPI_Pack(&rank, 1, MPI_INT, packed, sizeof packed, &position, WORLD);
  MPI_Pack(sent, 2, type, packed, sizeof packed, &position, WORLD);
  MPI_Pack_size(2, type, WORLD, &bound);
  CHECK(position <= bound + (int)sizeof(int));
  MPI_Sendrecv_replace(packed, position, MPI_PACKED, right, 0, left, 0, WORLD, MPI_STATUS_IGNORE);
  int sender = -1, read = 0;
  MPI_Unpack(packed, position, &read, &sender, 1, MPI_INT, WORLD);
  MPI_Unpack(packed, position, &read, received, 2, type, WORLD);
  CHECK(read == position && sender == left && received[0].weight == 0.5 && received[1].weight == left);
  CHECK(received[1].letter == 'b' && received[1].codes[2] == 6);

  MPI_Get_address(&received[0].letter, &offsets[0]);
  MPI_Get_address(&received[0].weight, &offsets[1]);
  MPI_Get_address(received[0].codes, &offsets[2]);
  MPI_Type_create_struct(3, (int[]){1, 1, 3}, offsets, members, &absolute);
  MPI_Type_commit(&absolute);
  MPI_Sendrecv(&sent[1], 1, type, right, 0, MPI_BOTTOM, 1, absolute, left, 0, WORLD, MPI_STATUS_IGNORE);
  CHECK(received[0].letter == 'b' && received[0].weight == left && received[0].codes[0] == 4);
  MPI_Type_free(&type);
  MPI_Type_free(&absolute);
  CHECK(has_bounds(MPI_DOUBLE_INT, 12, 0, 16) && has_bounds(MPI_SHORT_INT, 6, 0, 8));
}

static void check_long_and_scattered(void) {
  const int count = LONG_BYTES / sizeof(double) + 1;
  double* values = malloc(2 * count * sizeof(double));
  for (int i = 0; i < 2 * count; i++) values[i] = i + rank;
  MPI_Datatype alternate;
  MPI_Type_vector(count, 1, 2, MPI_DOUBLE, &alternate);
  MPI_Type_commit(&alternate);
  MPI_Request send;
  MPI_Isend(values, 1, alternate, right, 0, WORLD, &send);
  MPI_Probe(left, 0, WORLD, MPI_STATUS_IGNORE);
  MPI_Recv(values + 1, 1, alternate, left, 0, WORLD, MPI_STATUS_IGNORE);
  MPI_Wait(&send, MPI_STATUS_IGNORE);
  for (int i = 0; i < 2 * count; i += 2) CHECK(values[i] == i + rank && values[i + 1] == i + left);
  MPI_Type_free(&alternate);
  free(values);
}

void check_datatypes(void) {
  check_layouts();
  check_structs();
  check_long_and_scattered();
#ifndef MPICH  // which has dropped the markers
  MPI_Datatype marked, twice;
  MPI_Type_struct(3, (int[]){1, 1, 1}, (MPI_Aint[]){-3, 0, 6}, (MPI_Datatype[]){MPI_LB, MPI_INT, MPI_UB}, &marked);
  MPI_Type_contiguous(2, marked, &twice);
  CHECK(has_bounds(marked, 4, -3, 9) && has_bounds(twice, 8, -3, 18));
#endif
}
