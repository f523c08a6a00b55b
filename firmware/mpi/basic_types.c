// The predefined datatypes, and the operations on them. A program links only the types that it names.
#include <stdlib.h>

#include "core.h"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names.
#define EACH(operation, result)                               \
  case operation:                                             \
    for (size_t i = 0; i < count; i++) {                      \
      const __auto_type a = ((const __typeof__(*out)*)in)[i]; \
      const __auto_type b = out[i];                           \
      out[i] = (result);                                      \
    }                                                         \
    return true;

#define NO_OPERATIONS
#define COMPLEX EACH(OP_SUM, a + b) EACH(OP_PROD, (a) * (b))
#define REAL COMPLEX EACH(OP_MAX, a > b ? a : b) EACH(OP_MIN, a < b ? a : b)
#define LOGICAL EACH(OP_LAND, (a) && (b)) EACH(OP_LOR, a || b) EACH(OP_LXOR, !a != !b)
#define BITWISE EACH(OP_BAND, (a) & (b)) EACH(OP_BOR, a | b) EACH(OP_BXOR, a ^ b)
#define INTEGER REAL LOGICAL BITWISE
#define LOCATION(operation, beats) \
  EACH(operation, a.value beats b.value || (a.value == b.value && a.index < b.index) ? a : b)

#define COMBINER(NAME, T, operations)                                                                    \
  static bool combine_##NAME(enum wmpi_operation operation, const void* in, void* inout, size_t count) { \
    T* out = inout;                                                                                      \
    (void)in, (void)out, (void)count;                                                                    \
    switch (operation) { operations default : return false; }                                            \
  }

#define BASIC(NAME, T, KIND, operations)                     \
  COMBINER(NAME, T, operations)                              \
  struct wmpi_type wmpi_##NAME = {.kind = KIND_##KIND,       \
                                  .committed = true,         \
                                  .is_dense = true,          \
                                  .size = sizeof(T),         \
                                  .elements = 1,             \
                                  .alignment = _Alignof(T),  \
                                  .ub = sizeof(T),           \
                                  .true_ub = sizeof(T),      \
                                  .combine = combine_##NAME, \
                                  .name = "MPI_" #NAME}

#define PAIR(NAME, T, value_type)                                                                                     \
  struct pair_##NAME {                                                                                                \
    T value;                                                                                                          \
    int index;                                                                                                        \
  };                                                                                                                  \
  COMBINER(NAME, struct pair_##NAME, LOCATION(OP_MAXLOC, >) LOCATION(OP_MINLOC, <))                                   \
  static struct wmpi_block blocks_##NAME[] = {{0, 1, value_type}, {offsetof(struct pair_##NAME, index), 1, MPI_INT}}; \
  struct wmpi_type wmpi_##NAME = {.kind = KIND_PAIR,                                                                  \
                                  .committed = true,                                                                  \
                                  .is_dense = offsetof(struct pair_##NAME, index) == sizeof(T),                       \
                                  .size = sizeof(T) + sizeof(int),                                                    \
                                  .elements = 2,                                                                      \
                                  .alignment = _Alignof(struct pair_##NAME),                                          \
                                  .ub = sizeof(struct pair_##NAME),                                                   \
                                  .true_ub = offsetof(struct pair_##NAME, index) + sizeof(int),                       \
                                  .repeats = 1,                                                                       \
                                  .block_count = 2,                                                                   \
                                  .blocks = blocks_##NAME,                                                            \
                                  .combine = combine_##NAME,                                                          \
                                  .name = "MPI_" #NAME}
// NOLINTEND(bugprone-macro-parentheses)

BASIC(CHAR, char, SIGNED, INTEGER);  // the standard gives it no operations, but benchmarks sum it
BASIC(SIGNED_CHAR, signed char, SIGNED, INTEGER);
BASIC(UNSIGNED_CHAR, unsigned char, UNSIGNED, INTEGER);
BASIC(WCHAR, wchar_t, OTHER, NO_OPERATIONS);
BASIC(SHORT, short, SIGNED, INTEGER);
BASIC(UNSIGNED_SHORT, unsigned short, UNSIGNED, INTEGER);
BASIC(INT, int, SIGNED, INTEGER);
BASIC(UNSIGNED, unsigned, UNSIGNED, INTEGER);
BASIC(LONG, long, SIGNED, INTEGER);
BASIC(UNSIGNED_LONG, unsigned long, UNSIGNED, INTEGER);
BASIC(LONG_LONG_INT, long long, SIGNED, INTEGER);
BASIC(UNSIGNED_LONG_LONG, unsigned long long, UNSIGNED, INTEGER);
BASIC(INT8_T, int8_t, SIGNED, INTEGER);
BASIC(INT16_T, int16_t, SIGNED, INTEGER);
BASIC(INT32_T, int32_t, SIGNED, INTEGER);
BASIC(INT64_T, int64_t, SIGNED, INTEGER);
BASIC(UINT8_T, uint8_t, UNSIGNED, INTEGER);
BASIC(UINT16_T, uint16_t, UNSIGNED, INTEGER);
BASIC(UINT32_T, uint32_t, UNSIGNED, INTEGER);
BASIC(UINT64_T, uint64_t, UNSIGNED, INTEGER);
BASIC(AINT, MPI_Aint, SIGNED, INTEGER);
BASIC(COUNT, MPI_Count, SIGNED, INTEGER);
BASIC(OFFSET, MPI_Offset, SIGNED, INTEGER);
BASIC(C_BOOL, bool, LOGICAL, LOGICAL);
BASIC(FLOAT, float, REAL, REAL);
BASIC(DOUBLE, double, REAL, REAL);
BASIC(LONG_DOUBLE, long double, REAL, REAL);
BASIC(C_FLOAT_COMPLEX, float _Complex, COMPLEX, COMPLEX);
BASIC(C_DOUBLE_COMPLEX, double _Complex, COMPLEX, COMPLEX);
BASIC(C_LONG_DOUBLE_COMPLEX, long double _Complex, COMPLEX, COMPLEX);
BASIC(BYTE, uint8_t, BYTE, BITWISE);
BASIC(PACKED, uint8_t, OTHER, NO_OPERATIONS);

PAIR(FLOAT_INT, float, MPI_FLOAT);
PAIR(DOUBLE_INT, double, MPI_DOUBLE);
PAIR(LONG_INT, long, MPI_LONG);
PAIR(2INT, int, MPI_INT);
PAIR(SHORT_INT, short, MPI_SHORT);
PAIR(LONG_DOUBLE_INT, long double, MPI_LONG_DOUBLE);

struct wmpi_type wmpi_LB = {
    .committed = true, .is_dense = true, .has_lb_marker = true, .alignment = 1, .name = "MPI_LB"};
struct wmpi_type wmpi_UB = {
    .committed = true, .is_dense = true, .has_ub_marker = true, .alignment = 1, .name = "MPI_UB"};

#define OPERATION(NAME) wmpi_##NAME = {OP_##NAME, true, NULL}
struct wmpi_op OPERATION(MAX), OPERATION(MIN), OPERATION(SUM), OPERATION(PROD), OPERATION(LAND), OPERATION(LOR),
    OPERATION(LXOR), OPERATION(BAND), OPERATION(BOR), OPERATION(BXOR), OPERATION(MAXLOC), OPERATION(MINLOC);

int wmpi_check_op(MPI_Op op, MPI_Datatype type) {
  const bool applies =
      op != MPI_OP_NULL && (op->function || (type->combine && type->combine(op->operation, NULL, NULL, 0)));
  return applies ? MPI_SUCCESS : MPI_ERR_OP;
}

void wmpi_combine(MPI_Op op, const void* in, struct span inout) {
  int count = (int)inout.count;
  if (op->function == NULL) {
    inout.type->combine(op->operation, in, inout.base, count);
  } else if (count != 0) {
    op->function((void*)in, inout.base, &count, &inout.type);
  }
}

int MPI_Op_create(MPI_User_function* function, int commutes, MPI_Op* op) {
  REQUIRE(NULL, function != NULL, MPI_ERR_ARG);
  *op = wmpi_allocate(sizeof(struct wmpi_op));
  **op = (struct wmpi_op){.commutes = commutes, .function = function};
  return MPI_SUCCESS;
}

int MPI_Op_free(MPI_Op* op) {
  REQUIRE(NULL, *op != MPI_OP_NULL && (*op)->function != NULL, MPI_ERR_OP);
  free(*op);
  *op = MPI_OP_NULL;
  return MPI_SUCCESS;
}

int MPI_Op_commutative(MPI_Op op, int* commutes) {
  REQUIRE(NULL, op != MPI_OP_NULL, MPI_ERR_OP);
  *commutes = op->commutes;
  return MPI_SUCCESS;
}

int MPI_Reduce_local(const void* in, void* inout, int count, MPI_Datatype type, MPI_Op op) {
  TRY(NULL, wmpi_check_span(span_of(in, count, type)) ?: wmpi_check_span(span_of(inout, count, type)) ?: wmpi_check_op(op, type));
  wmpi_combine(op, in, span_of(inout, count, type));
  return MPI_SUCCESS;
}

PROFILED(MPI_Op_create, MPI_Op_free, MPI_Op_commutative, MPI_Reduce_local);
