// The predefined datatypes, and the arithmetic on them. A program links only the types that it names.
#include "../core.h"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names.
#define EACH(operation, result)                                  \
  case operation:                                                \
    _Pragma("GCC unroll 4") for (size_t i = 0; i < count; i++) { \
      const __auto_type a = in[i];                               \
      const __auto_type b = out[i];                              \
      out[i] = (result);                                         \
    }                                                            \
    return true;

#define OTHER
#define COMPLEX EACH(OP_SUM, a + b) EACH(OP_PROD, (a) * (b))
#define REAL COMPLEX EACH(OP_MAX, a > b ? a : b) EACH(OP_MIN, a < b ? a : b)
#define LOGICAL EACH(OP_LAND, (a) && (b)) EACH(OP_LOR, a || b) EACH(OP_LXOR, !a != !b)
#define BYTE EACH(OP_BAND, (a) & (b)) EACH(OP_BOR, a | b) EACH(OP_BXOR, a ^ b)
#define SIGNED REAL LOGICAL BYTE
#define UNSIGNED SIGNED

// The padding of a pair is not written, since it may be another's memory.
#define LOCATION(operation, beats)                                                                         \
  case operation:                                                                                          \
    for (size_t i = 0; i < count; i++) {                                                                   \
      if (in[i].value beats out[i].value || (in[i].value == out[i].value && in[i].index < out[i].index)) { \
        out[i].value = in[i].value;                                                                        \
        out[i].index = in[i].index;                                                                        \
      }                                                                                                    \
    }                                                                                                      \
    return true;

#define COMBINER(item, operations)                                                                          \
  static bool combine_##item(enum wmpi_operation operation, const void* given, void* inout, size_t count) { \
    const item##_item* restrict in = given;                                                                 \
    item##_item* restrict out = inout;                                                                      \
    (void)in, (void)out, (void)count;                                                                       \
    switch (operation) { operations default : return false; }                                               \
  }

#define ITEM(item, T, KIND)           \
  typedef T item##_item;              \
  enum { item##_kind = KIND_##KIND }; \
  COMBINER(item, KIND)

ITEM(int8, int8_t, SIGNED)  // the standard gives characters no operations, but benchmarks sum them
ITEM(int16, int16_t, SIGNED)
ITEM(int32, int32_t, SIGNED)
ITEM(int64, int64_t, SIGNED)
ITEM(int128, __int128, SIGNED)
ITEM(uint8, uint8_t, UNSIGNED)
ITEM(uint16, uint16_t, UNSIGNED)
ITEM(uint32, uint32_t, UNSIGNED)
ITEM(uint64, uint64_t, UNSIGNED)
ITEM(real32, float, REAL)
ITEM(real64, double, REAL)
ITEM(real128, long double, REAL)
ITEM(complex32, float _Complex, COMPLEX)
ITEM(complex64, double _Complex, COMPLEX)
ITEM(complex128, long double _Complex, COMPLEX)
ITEM(logical8, bool, LOGICAL)
ITEM(logical32, int32_t, LOGICAL)
ITEM(byte, uint8_t, BYTE)
ITEM(wide, wchar_t, OTHER)
ITEM(opaque, uint8_t, OTHER)

#define BASIC(NAME, its_item, external_bytes)                              \
  enum { EXTERNAL_##NAME = external_bytes };                               \
  struct wmpi_type wmpi_##NAME = {.number = NUMBER_##NAME,                 \
                                  .kind = (enum wmpi_kind)its_item##_kind, \
                                  .committed = true,                       \
                                  .is_dense = true,                        \
                                  .size = sizeof(its_item##_item),         \
                                  .external_size = external_bytes,         \
                                  .elements = 1,                           \
                                  .alignment = _Alignof(its_item##_item),  \
                                  .ub = sizeof(its_item##_item),           \
                                  .true_ub = sizeof(its_item##_item),      \
                                  .item = &wmpi_##NAME,                    \
                                  .combine = combine_##its_item,           \
                                  .name = "MPI_" #NAME};

#define PAIR(NAME, VALUE, value_item, INDEX, index_item)                                                        \
  typedef struct {                                                                                              \
    value_item##_item value;                                                                                    \
    index_item##_item index;                                                                                    \
  } pair_##NAME##_item;                                                                                         \
  COMBINER(pair_##NAME, LOCATION(OP_MAXLOC, >) LOCATION(OP_MINLOC, <))                                          \
  static struct wmpi_block blocks_##NAME[] = {{0, 1, &wmpi_##VALUE},                                            \
                                              {offsetof(pair_##NAME##_item, index), 1, &wmpi_##INDEX}};         \
  struct wmpi_type wmpi_##NAME = {.number = NUMBER_##NAME,                                                      \
                                  .kind = KIND_PAIR,                                                            \
                                  .committed = true,                                                            \
                                  .is_dense = offsetof(pair_##NAME##_item, index) == sizeof(value_item##_item), \
                                  .size = sizeof(value_item##_item) + sizeof(index_item##_item),                \
                                  .external_size = EXTERNAL_##VALUE + EXTERNAL_##INDEX,                         \
                                  .elements = 2,                                                                \
                                  .alignment = _Alignof(pair_##NAME##_item),                                    \
                                  .ub = sizeof(pair_##NAME##_item),                                             \
                                  .true_ub = offsetof(pair_##NAME##_item, index) + sizeof(index_item##_item),   \
                                  .repeats = 1,                                                                 \
                                  .block_count = 2,                                                             \
                                  .blocks = blocks_##NAME,                                                      \
                                  .item = &wmpi_##NAME,                                                         \
                                  .combine = combine_pair_##NAME,                                               \
                                  .name = "MPI_" #NAME};

#define MARKER(NAME, has_marker)          \
  wmpi_##NAME = {.number = NUMBER_##NAME, \
                 .committed = true,       \
                 .is_dense = true,        \
                 .has_marker = true,      \
                 .alignment = 1,          \
                 .item = &wmpi_##NAME,    \
                 .name = "MPI_" #NAME}
// NOLINTEND(bugprone-macro-parentheses)

BASIC_TYPES(BASIC)
PAIR_TYPES(PAIR)
struct wmpi_type MARKER(LB, has_lb_marker), MARKER(UB, has_ub_marker);
