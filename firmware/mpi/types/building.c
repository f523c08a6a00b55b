// Turns what a constructor was given into a datatype's blocks and bounds.
#include <limits.h>
#include <stdlib.h>

#include "types.h"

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
  type->item = type->size == 0 || type->item == part->item ? part->item : MPI_DATATYPE_NULL;
  type->size += block->count * part->size;
  type->external_size += block->count * part->external_size;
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
  type->external_size *= repeats;
  type->elements *= repeats;
  return type;
}

static MPI_Datatype make_vector(size_t repeats, MPI_Aint stride, struct wmpi_block block) {
  return make_type(repeats, stride, 1, wmpi_duplicate(&block, sizeof block));
}

static MPI_Datatype with_bounds(MPI_Datatype type, MPI_Aint lb, MPI_Aint extent) {
  type->lb = lb;
  type->ub = lb + extent;
  type->has_lb_marker = type->has_ub_marker = true;
  return type;
}

// Padded as the compiler pads a struct.
static MPI_Datatype padded(MPI_Datatype type) {
  const MPI_Aint alignment = (MPI_Aint)type->alignment, excess = wmpi_extent(type) % alignment;
  if (!type->has_ub_marker && excess > 0) type->ub += alignment - excess;
  return type;
}

// The integers are the count, the length or lengths, and the indices unless there are addresses.
static MPI_Datatype make_listed(const struct wmpi_recipe* recipe, bool has_one_length) {
  const int count = recipe->integers[0], *lengths = recipe->integers + 1,
            *indices = lengths + (has_one_length ? 1 : count);
  struct wmpi_block* blocks = wmpi_allocate_unset(count * sizeof *blocks);
  for (int i = 0; i < count; i++) {
    MPI_Datatype type = recipe->types[recipe->type_count == 1 ? 0 : i];
    blocks[i] = (struct wmpi_block){recipe->address_count != 0 ? recipe->addresses[i] : indices[i] * wmpi_extent(type),
                                    lengths[has_one_length ? 0 : i], type};
  }
  return make_type(1, 0, count, blocks);
}

// Of `size` items, the runs of `length` that begin at `first` and every `period` after it.
static MPI_Datatype make_dimension(MPI_Datatype item, MPI_Aint size, MPI_Aint first, MPI_Aint length, MPI_Aint period) {
  const MPI_Aint extent = wmpi_extent(item), rest = first < size ? size - first : 0;
  const MPI_Aint whole = rest / period, last = weir_min(rest % period, length);
  MPI_Datatype runs = make_vector(whole, period * extent, (struct wmpi_block){0, length, item});
  const struct wmpi_block blocks[] = {{first * extent, 1, runs}, {(first + whole * period) * extent, last, item}};
  MPI_Datatype type = make_type(1, 0, last != 0 ? 2 : 1, wmpi_duplicate(blocks, sizeof blocks));
  wmpi_release_type(runs);
  return with_bounds(type, 0, size * extent);
}

static MPI_Datatype subarray_dimension(const int integers[], int i, MPI_Datatype item) {
  const int count = integers[0], size = integers[1 + i], length = integers[1 + count + i],
            start = integers[1 + 2 * count + i];
  const MPI_Aint extent = wmpi_extent(item);
  return with_bounds(make_vector(1, 0, (struct wmpi_block){start * extent, length, item}), 0, size * extent);
}

// The grid of processes is in row-major order, whatever the array's is.
static MPI_Datatype darray_dimension(const int integers[], int i, MPI_Datatype item) {
  const int count = integers[2], *sizes = integers + 3, *ways = sizes + count, *lengths = ways + count,
            *grid = lengths + count;
  MPI_Aint place = integers[1], length = lengths[i];
  for (int later = i + 1; later < count; later++) place /= grid[later];
  if (ways[i] == MPI_DISTRIBUTE_NONE) return make_dimension(item, sizes[i], 0, sizes[i], sizes[i]);
  if (length == MPI_DISTRIBUTE_DFLT_DARG) length = ways[i] == MPI_DISTRIBUTE_CYCLIC ? 1 : (sizes[i] - 1) / grid[i] + 1;
  return make_dimension(item, sizes[i], place % grid[i] * length, length, grid[i] * length);
}

// An array of arrays, from the dimension that varies fastest. The order is the last integer.
static MPI_Datatype make_array(const struct wmpi_recipe* recipe, int count,
                               MPI_Datatype (*dimension)(const int integers[], int i, MPI_Datatype item)) {
  MPI_Datatype type = RETAIN(recipe->types[0]);
  for (int level = 0; level < count; level++) {
    MPI_Datatype item = type;
    const bool is_c = recipe->integers[recipe->integer_count - 1] == MPI_ORDER_C;
    type = dimension(recipe->integers, is_c ? count - 1 - level : level, item);
    wmpi_release_type(item);
  }
  return type;
}

static MPI_Datatype follow(const struct wmpi_recipe* recipe) {
  const int* integers = recipe->integers;
  MPI_Datatype old = recipe->type_count != 0 ? recipe->types[0] : MPI_BYTE;
  switch (recipe->combiner) {
    case MPI_COMBINER_DUP:
      return make_vector(1, 0, (struct wmpi_block){0, 1, old});
    case MPI_COMBINER_RESIZED:
      return with_bounds(make_vector(1, 0, (struct wmpi_block){0, 1, old}), recipe->addresses[0], recipe->addresses[1]);
    case MPI_COMBINER_CONTIGUOUS:
      return make_vector(1, 0, (struct wmpi_block){0, integers[0], old});
    case MPI_COMBINER_VECTOR:
      return make_vector(integers[0], integers[2] * wmpi_extent(old), (struct wmpi_block){0, integers[1], old});
    case MPI_COMBINER_HVECTOR:
      return make_vector(integers[0], recipe->addresses[0], (struct wmpi_block){0, integers[1], old});
    case MPI_COMBINER_INDEXED_BLOCK:
    case MPI_COMBINER_HINDEXED_BLOCK:
      return make_listed(recipe, true);
    case MPI_COMBINER_STRUCT:
      return padded(make_listed(recipe, false));
    case MPI_COMBINER_SUBARRAY:
      return make_array(recipe, integers[0], subarray_dimension);
    case MPI_COMBINER_DARRAY:
      return make_array(recipe, integers[2], darray_dimension);
    default:
      return make_listed(recipe, false);
  }
}

struct wmpi_recipe* wmpi_make_recipe(int combiner, int integers, int addresses, int types) {
  struct wmpi_recipe* recipe = wmpi_allocate_unset(sizeof *recipe + addresses * sizeof(MPI_Aint) +
                                                   types * sizeof(MPI_Datatype) + integers * sizeof(int));
  *recipe = (struct wmpi_recipe){combiner, integers, addresses, types, .addresses = (MPI_Aint*)(recipe + 1)};
  recipe->types = (MPI_Datatype*)(recipe->addresses + addresses);
  recipe->integers = (int*)(recipe->types + types);
  return recipe;
}

MPI_Datatype wmpi_build_type(struct wmpi_recipe* recipe) {
  MPI_Datatype type = follow(recipe);
  for (int i = 0; i < recipe->type_count; i++) (void)RETAIN(recipe->types[i]);
  type->recipe = recipe;
  type->handles = 1;
  return type;
}

void wmpi_destroy_type(MPI_Datatype type) {
  for (size_t i = 0; i < type->block_count; i++) wmpi_release_type(type->blocks[i].type);
  for (int i = 0; type->recipe != NULL && i < type->recipe->type_count; i++) wmpi_release_type(type->recipe->types[i]);
  if (type->owns_name) free((char*)type->name);
  free(type->recipe);
  free(type->blocks);
  free(type);
}
