// The calls that make datatypes. Each checks its arguments, and writes them down as a recipe.
#include <limits.h>

#include "types.h"

// Some of a recipe's integers.
struct piece {
  const int* values;
  int count;
};

#define ONE(value) {&(value), 1}
#define PIECES(...) \
  (const struct piece[]) { __VA_ARGS__, {NULL, -1} }

static int construct(int combiner, const struct piece pieces[], int address_count, const MPI_Aint addresses[],
                     int type_count, const MPI_Datatype types[], MPI_Datatype* result) {
  long integers = 0;
  for (const struct piece* piece = pieces; piece->count >= 0; piece++) integers += piece->count;
  REQUIRE(integers <= INT_MAX, MPI_ERR_COUNT);
  struct wmpi_recipe* recipe = wmpi_make_recipe(combiner, (int)integers, address_count, type_count);
  for (int* next = recipe->integers; pieces->count >= 0; next += pieces++->count) {
    for (int i = 0; i < pieces->count; i++) next[i] = pieces->values[i];
  }
  for (int i = 0; i < address_count; i++) recipe->addresses[i] = addresses[i];
  for (int i = 0; i < type_count; i++) recipe->types[i] = types[i];
  *result = wmpi_build_type(recipe);
  return MPI_SUCCESS;
}

static int check_lengths(int count, int length_count, const int lengths[]) {
  REQUIRE(count >= 0, MPI_ERR_COUNT);
  for (int i = 0; i < length_count; i++) REQUIRE(lengths[i] >= 0, MPI_ERR_ARG);
  return MPI_SUCCESS;
}

int wmpi_Type_contiguous(int count, MPI_Datatype old, MPI_Datatype* type) {
  REQUIRE(count >= 0, MPI_ERR_COUNT);
  return construct(MPI_COMBINER_CONTIGUOUS, PIECES(ONE(count)), 0, NULL, 1, &old, type);
}

int wmpi_Type_vector(int count, int length, int stride, MPI_Datatype old, MPI_Datatype* type) {
  TRY(check_lengths(count, 1, &length));
  return construct(MPI_COMBINER_VECTOR, PIECES(ONE(count), ONE(length), ONE(stride)), 0, NULL, 1, &old, type);
}

int wmpi_Type_create_hvector(int count, int length, MPI_Aint stride, MPI_Datatype old, MPI_Datatype* type) {
  TRY(check_lengths(count, 1, &length));
  return construct(MPI_COMBINER_HVECTOR, PIECES(ONE(count), ONE(length)), 1, &stride, 1, &old, type);
}

int wmpi_Type_indexed(int count, const int lengths[], const int indices[], MPI_Datatype old, MPI_Datatype* type) {
  TRY(check_lengths(count, count, lengths));
  return construct(MPI_COMBINER_INDEXED, PIECES(ONE(count), {lengths, count}, {indices, count}), 0, NULL, 1, &old,
                   type);
}

int wmpi_Type_create_hindexed(int count, const int lengths[], const MPI_Aint offsets[], MPI_Datatype old,
                              MPI_Datatype* type) {
  TRY(check_lengths(count, count, lengths));
  return construct(MPI_COMBINER_HINDEXED, PIECES(ONE(count), {lengths, count}), count, offsets, 1, &old, type);
}

int wmpi_Type_create_indexed_block(int count, int length, const int indices[], MPI_Datatype old, MPI_Datatype* type) {
  TRY(check_lengths(count, 1, &length));
  return construct(MPI_COMBINER_INDEXED_BLOCK, PIECES(ONE(count), ONE(length), {indices, count}), 0, NULL, 1, &old,
                   type);
}

int wmpi_Type_create_hindexed_block(int count, int length, const MPI_Aint offsets[], MPI_Datatype old,
                                    MPI_Datatype* type) {
  TRY(check_lengths(count, 1, &length));
  return construct(MPI_COMBINER_HINDEXED_BLOCK, PIECES(ONE(count), ONE(length)), count, offsets, 1, &old, type);
}

int wmpi_Type_create_struct(int count, const int lengths[], const MPI_Aint offsets[], const MPI_Datatype types[],
                            MPI_Datatype* type) {
  TRY(check_lengths(count, count, lengths));
  for (int i = 0; i < count; i++) REQUIRE(types[i] != MPI_DATATYPE_NULL, MPI_ERR_TYPE);
  return construct(MPI_COMBINER_STRUCT, PIECES(ONE(count), {lengths, count}), count, offsets, count, types, type);
}

static int check_array(int count, int order) {
  return count > 0 && (order == MPI_ORDER_C || order == MPI_ORDER_FORTRAN) ? MPI_SUCCESS : MPI_ERR_ARG;
}

int wmpi_Type_create_subarray(int count, const int sizes[], const int lengths[], const int starts[], int order,
                              MPI_Datatype old, MPI_Datatype* type) {
  TRY(check_array(count, order));
  for (int i = 0; i < count; i++)
    REQUIRE(lengths[i] >= 0 && starts[i] >= 0 && starts[i] <= (long)sizes[i] - lengths[i], MPI_ERR_ARG);
  return construct(MPI_COMBINER_SUBARRAY,
                   PIECES(ONE(count), {sizes, count}, {lengths, count}, {starts, count}, ONE(order)), 0, NULL, 1, &old,
                   type);
}

int wmpi_Type_create_darray(int ranks, int rank, int count, const int sizes[], const int ways[], const int lengths[],
                            const int grid[], int order, MPI_Datatype old, MPI_Datatype* type) {
  TRY(check_array(count, order));
  long places = 1;
  for (int i = 0; i < count; i++) {
    REQUIRE(sizes[i] > 0 && grid[i] > 0 && (places *= grid[i]) <= ranks, MPI_ERR_ARG);
    REQUIRE(ways[i] >= MPI_DISTRIBUTE_BLOCK && ways[i] <= MPI_DISTRIBUTE_NONE, MPI_ERR_ARG);
    if (ways[i] == MPI_DISTRIBUTE_NONE || lengths[i] == MPI_DISTRIBUTE_DFLT_DARG) continue;
    REQUIRE(lengths[i] > 0 && (ways[i] == MPI_DISTRIBUTE_CYCLIC || (long)lengths[i] * grid[i] >= sizes[i]),
            MPI_ERR_ARG);
  }
  REQUIRE(places == ranks && rank >= 0 && rank < ranks, MPI_ERR_ARG);
  return construct(MPI_COMBINER_DARRAY,
                   PIECES(ONE(ranks), ONE(rank), ONE(count), {sizes, count}, {ways, count}, {lengths, count},
                          {grid, count}, ONE(order)),
                   0, NULL, 1, &old, type);
}

int wmpi_Type_create_resized(MPI_Datatype old, MPI_Aint lb, MPI_Aint extent, MPI_Datatype* type) {
  return construct(MPI_COMBINER_RESIZED, PIECES({NULL, 0}), 2, (MPI_Aint[]){lb, extent}, 1, &old, type);
}

int wmpi_Type_dup(MPI_Datatype old, MPI_Datatype* type) {
  TRY(construct(MPI_COMBINER_DUP, PIECES({NULL, 0}), 0, NULL, 1, &old, type));
  (*type)->committed = old->committed;
  const int error = wmpi_copy_attributes(HOLDER(OBJECT_TYPE, old), HOLDER(OBJECT_TYPE, *type));
  if (error != MPI_SUCCESS) wmpi_Type_free(type);
  return error;
}

int wmpi_Type_commit(MPI_Datatype* type) {
  (*type)->committed = true;
  return MPI_SUCCESS;
}

int wmpi_Type_free(MPI_Datatype* type) {
  REQUIRE((*type)->references != 0, MPI_ERR_TYPE);
  if ((*type)->handles == 1) TRY(wmpi_delete_attributes(HOLDER(OBJECT_TYPE, *type)));
  (*type)->handles--;
  wmpi_release_type(*type);
  *type = MPI_DATATYPE_NULL;
  return MPI_SUCCESS;
}
