// Making datatypes, and asking about them.
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "core.h"

static MPI_Aint below_zero(MPI_Aint offset) { return offset < 0 ? offset : 0; }
static MPI_Aint above_zero(MPI_Aint offset) { return offset > 0 ? offset : 0; }

// A marker outranks all data, however far that reaches.
static void widen(MPI_Aint* bound, bool* is_marked, MPI_Aint candidate, bool has_marker, bool is_further) {
  if (has_marker == *is_marked ? is_further : has_marker) *bound = candidate;
  *is_marked |= has_marker;
}

static void add_block(MPI_Datatype type, const struct wmpi_block* block) {
  MPI_Datatype part = block->type;
  if (block->count == 0 || type->repeats == 0 || (part->size == 0 && !part->has_lb_marker && !part->has_ub_marker))
    return;
  const MPI_Aint last_part = (MPI_Aint)(block->count - 1) * wmpi_extent(part);
  const MPI_Aint last_repeat = (MPI_Aint)(type->repeats - 1) * type->stride;
  const MPI_Aint low = block->offset + below_zero(last_part) + below_zero(last_repeat);
  const MPI_Aint high = block->offset + above_zero(last_part) + above_zero(last_repeat);
  widen(&type->lb, &type->has_lb_marker, low + part->lb, part->has_lb_marker, low + part->lb < type->lb);
  widen(&type->ub, &type->has_ub_marker, high + part->ub, part->has_ub_marker, high + part->ub > type->ub);
  if (part->size == 0) return;

  const bool follows = type->size == 0 ||
                       block->offset + part->true_lb == type->true_lb + (MPI_Aint)type->size - below_zero(last_repeat);
  type->is_dense &= follows && is_contiguous(span_of(NULL, (MPI_Aint)block->count, part));
  if (type->size == 0 || low + part->true_lb < type->true_lb) type->true_lb = low + part->true_lb;
  if (type->size == 0 || high + part->true_ub > type->true_ub) type->true_ub = high + part->true_ub;
  if (part->alignment > type->alignment) type->alignment = part->alignment;
  type->size += block->count * part->size;
  type->elements += block->count * part->elements;
}

// Takes over the blocks, which are from the heap.
static MPI_Datatype make_type(size_t repeats, MPI_Aint stride, size_t count, struct wmpi_block* blocks) {
  MPI_Datatype type = wmpi_allocate(sizeof(struct wmpi_type));
  *type = (struct wmpi_type){.references = 1,
                             .is_dense = true,
                             .alignment = 1,
                             .lb = LONG_MAX,
                             .ub = LONG_MIN,
                             .repeats = repeats,
                             .stride = stride,
                             .block_count = count,
                             .blocks = blocks,
                             .name = ""};
  for (size_t i = 0; i < count; i++) {
    (void)RETAIN(blocks[i].type);
    add_block(type, &blocks[i]);
  }
  if (type->lb == LONG_MAX) type->lb = type->ub = 0;
  type->is_dense &= repeats <= 1 || stride == (MPI_Aint)type->size;
  type->size *= repeats;
  type->elements *= repeats;
  return type;
}

static int make_vector(int count, int length, MPI_Aint stride, MPI_Datatype old, MPI_Datatype* result) {
  if (count < 0) return MPI_ERR_COUNT;
  if (length < 0) return MPI_ERR_ARG;
  if (old == MPI_DATATYPE_NULL) return MPI_ERR_TYPE;
  struct wmpi_block* block = wmpi_allocate(sizeof *block);
  *block = (struct wmpi_block){0, length, old};
  *result = make_type(count, stride, 1, block);
  return MPI_SUCCESS;
}

// Each list may be missing, and what follows it then holds for all blocks.
struct listing {
  const int* lengths;
  int length;
  const MPI_Aint* offsets;
  const int* indices;  // in extents of the type
  const MPI_Datatype* types;
  MPI_Datatype type;
};

static int make_listed(int count, struct listing list, MPI_Datatype* result) {
  if (count < 0) return MPI_ERR_COUNT;
  for (int i = 0; i < count; i++) {
    if ((list.lengths ? list.lengths[i] : list.length) < 0) return MPI_ERR_ARG;
    if ((list.types ? list.types[i] : list.type) == MPI_DATATYPE_NULL) return MPI_ERR_TYPE;
  }
  struct wmpi_block* blocks = wmpi_allocate(count * sizeof *blocks);
  for (int i = 0; i < count; i++) {
    MPI_Datatype type = list.types ? list.types[i] : list.type;
    blocks[i] = (struct wmpi_block){list.offsets ? list.offsets[i] : list.indices[i] * wmpi_extent(type),
                                    list.lengths ? list.lengths[i] : list.length, type};
  }
  *result = make_type(1, 0, count, blocks);
  return MPI_SUCCESS;
}

static void mark_bounds(MPI_Datatype type, MPI_Aint lb, MPI_Aint extent) {
  type->lb = lb;
  type->ub = lb + extent;
  type->has_lb_marker = type->has_ub_marker = true;
}

void wmpi_release_type(MPI_Datatype type) {
  if (!IS_LAST_RELEASE(type)) return;
  for (size_t i = 0; i < type->block_count; i++) wmpi_release_type(type->blocks[i].type);
  free(type->blocks);
  free(type);
}

int MPI_Type_contiguous(int count, MPI_Datatype old, MPI_Datatype* type) {
  REQUIRE(NULL, count >= 0, MPI_ERR_COUNT);
  TRY(NULL, make_vector(1, count, 0, old, type));
  return MPI_SUCCESS;
}

int MPI_Type_vector(int count, int length, int stride, MPI_Datatype old, MPI_Datatype* type) {
  TRY(NULL, make_vector(count, length, old ? stride * wmpi_extent(old) : 0, old, type));
  return MPI_SUCCESS;
}

int MPI_Type_create_hvector(int count, int length, MPI_Aint stride, MPI_Datatype old, MPI_Datatype* type) {
  TRY(NULL, make_vector(count, length, stride, old, type));
  return MPI_SUCCESS;
}

int MPI_Type_indexed(int count, const int lengths[], const int indices[], MPI_Datatype old, MPI_Datatype* type) {
  TRY(NULL, make_listed(count, (struct listing){.lengths = lengths, .indices = indices, .type = old}, type));
  return MPI_SUCCESS;
}

int MPI_Type_create_hindexed(int count, const int lengths[], const MPI_Aint offsets[], MPI_Datatype old,
                             MPI_Datatype* type) {
  TRY(NULL, make_listed(count, (struct listing){.lengths = lengths, .offsets = offsets, .type = old}, type));
  return MPI_SUCCESS;
}

int MPI_Type_create_indexed_block(int count, int length, const int indices[], MPI_Datatype old, MPI_Datatype* type) {
  TRY(NULL, make_listed(count, (struct listing){.length = length, .indices = indices, .type = old}, type));
  return MPI_SUCCESS;
}

int MPI_Type_create_struct(int count, const int lengths[], const MPI_Aint offsets[], const MPI_Datatype types[],
                           MPI_Datatype* type) {
  TRY(NULL, make_listed(count, (struct listing){.lengths = lengths, .offsets = offsets, .types = types}, type));
  // Padded as the compiler pads a struct.
  const MPI_Aint alignment = (MPI_Aint)(*type)->alignment, excess = wmpi_extent(*type) % alignment;
  if (!(*type)->has_ub_marker && excess > 0) (*type)->ub += alignment - excess;
  return MPI_SUCCESS;
}

int MPI_Type_create_resized(MPI_Datatype old, MPI_Aint lb, MPI_Aint extent, MPI_Datatype* type) {
  TRY(NULL, make_vector(1, 1, 0, old, type));
  mark_bounds(*type, lb, extent);
  return MPI_SUCCESS;
}

// A vector of vectors, from the dimension that varies fastest.
int MPI_Type_create_subarray(int dimensions, const int sizes[], const int lengths[], const int starts[], int order,
                             MPI_Datatype old, MPI_Datatype* type) {
  REQUIRE(NULL, old != MPI_DATATYPE_NULL, MPI_ERR_TYPE);
  REQUIRE(NULL, dimensions > 0 && (order == MPI_ORDER_C || order == MPI_ORDER_FORTRAN), MPI_ERR_ARG);
  for (int i = 0; i < dimensions; i++)
    REQUIRE(NULL, lengths[i] >= 0 && starts[i] >= 0 && starts[i] <= (long)sizes[i] - lengths[i], MPI_ERR_ARG);
  MPI_Aint stride = wmpi_extent(old), offset = 0;
  MPI_Datatype inner = RETAIN(old);
  for (int level = 0; level < dimensions; level++) {
    const int i = order == MPI_ORDER_C ? dimensions - 1 - level : level;
    make_vector(level == 0 ? 1 : lengths[i], level == 0 ? lengths[i] : 1, stride, inner, type);
    wmpi_release_type(inner);
    inner = *type;
    offset += starts[i] * stride;
    stride *= sizes[i];
  }
  make_listed(1, (struct listing){.length = 1, .offsets = &offset, .type = inner}, type);
  wmpi_release_type(inner);
  mark_bounds(*type, 0, stride);
  return MPI_SUCCESS;
}

int MPI_Type_dup(MPI_Datatype old, MPI_Datatype* type) {
  TRY(NULL, make_vector(1, 1, 0, old, type));
  (*type)->committed = old->committed;
  return MPI_SUCCESS;
}

int MPI_Type_commit(MPI_Datatype* type) {
  REQUIRE(NULL, *type != MPI_DATATYPE_NULL, MPI_ERR_TYPE);
  (*type)->committed = true;
  return MPI_SUCCESS;
}

int MPI_Type_free(MPI_Datatype* type) {
  REQUIRE(NULL, *type != MPI_DATATYPE_NULL && (*type)->references != 0, MPI_ERR_TYPE);
  wmpi_release_type(*type);
  *type = MPI_DATATYPE_NULL;
  return MPI_SUCCESS;
}

int MPI_Type_size(MPI_Datatype type, int* size) {
  REQUIRE(NULL, type != MPI_DATATYPE_NULL, MPI_ERR_TYPE);
  *size = type->size > INT_MAX ? MPI_UNDEFINED : (int)type->size;
  return MPI_SUCCESS;
}

int MPI_Type_get_extent(MPI_Datatype type, MPI_Aint* lb, MPI_Aint* extent) {
  REQUIRE(NULL, type != MPI_DATATYPE_NULL, MPI_ERR_TYPE);
  *lb = type->lb;
  *extent = wmpi_extent(type);
  return MPI_SUCCESS;
}

int MPI_Type_get_true_extent(MPI_Datatype type, MPI_Aint* lb, MPI_Aint* extent) {
  REQUIRE(NULL, type != MPI_DATATYPE_NULL, MPI_ERR_TYPE);
  *lb = type->true_lb;
  *extent = type->true_ub - type->true_lb;
  return MPI_SUCCESS;
}

int MPI_Type_extent(MPI_Datatype type, MPI_Aint* extent) { return MPI_Type_get_extent(type, &(MPI_Aint){0}, extent); }

int MPI_Type_lb(MPI_Datatype type, MPI_Aint* lb) { return MPI_Type_get_extent(type, lb, &(MPI_Aint){0}); }

int MPI_Type_ub(MPI_Datatype type, MPI_Aint* ub) {
  REQUIRE(NULL, type != MPI_DATATYPE_NULL, MPI_ERR_TYPE);
  *ub = type->ub;
  return MPI_SUCCESS;
}

int MPI_Type_get_name(MPI_Datatype type, char* name, int* length) {
  REQUIRE(NULL, type != MPI_DATATYPE_NULL, MPI_ERR_TYPE);
  *length = sprintf(name, "%s", type->name);
  return MPI_SUCCESS;
}

int MPI_Get_address(const void* location, MPI_Aint* address) {
  *address = (MPI_Aint)location;
  return MPI_SUCCESS;
}

SECOND_NAME(MPI_Type_hvector, MPI_Type_create_hvector);
SECOND_NAME(MPI_Type_hindexed, MPI_Type_create_hindexed);
SECOND_NAME(MPI_Type_struct, MPI_Type_create_struct);
SECOND_NAME(MPI_Address, MPI_Get_address);

PROFILED(MPI_Type_contiguous, MPI_Type_vector, MPI_Type_create_hvector, MPI_Type_indexed, MPI_Type_create_hindexed,
         MPI_Type_create_indexed_block, MPI_Type_create_struct, MPI_Type_create_resized, MPI_Type_create_subarray,
         MPI_Type_dup, MPI_Type_commit, MPI_Type_free, MPI_Type_size, MPI_Type_get_extent, MPI_Type_get_true_extent,
         MPI_Type_extent, MPI_Type_lb, MPI_Type_ub, MPI_Type_get_name, MPI_Get_address, MPI_Type_hvector,
         MPI_Type_hindexed, MPI_Type_struct, MPI_Address);
