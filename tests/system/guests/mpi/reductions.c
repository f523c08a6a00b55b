// Reductions and scans, against the same operations done in a loop.
#include "checks.h"

// Small enough that no type overflows or rounds.
static int operand(int r, int i) { return r < 4 ? (r * 5 + i * 3) % 4 + (i == 1) : i != 0; }

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define CHECK_OP(T, type, op, result)                       \
  do {                                                      \
    T in[2] = {operand(rank, 0), operand(rank, 1)}, out[2]; \
    MPI_Allreduce(in, out, 2, type, op, WORLD);             \
    for (int i = 0; i < 2; i++) {                           \
      T a = operand(0, i);                                  \
      for (int r = 1; r < size; r++) {                      \
        const T b = operand(r, i);                          \
        a = (result);                                       \
      }                                                     \
      CHECK(out[i] == a);                                   \
    }                                                       \
  } while (0)

#define CHECK_REAL(T, type)                  \
  CHECK_OP(T, type, MPI_SUM, a + b);         \
  CHECK_OP(T, type, MPI_PROD, (a) * (b));    \
  CHECK_OP(T, type, MPI_MAX, a > b ? a : b); \
  CHECK_OP(T, type, MPI_MIN, a < b ? a : b)

// The last rank's top bit tells signed from unsigned, and one width from another.
#define CHECK_INTEGER(T, type)                                    \
  do {                                                            \
    const T top = (T)(1ULL << (8 * sizeof(T) - 1));               \
    T value = rank == size - 1 ? top : 1;                         \
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, type, MPI_MAX, WORLD); \
    CHECK(value == (size == 1 || top > 1 ? top : 1));             \
  } while (0)

#define CHECK_LOCATION(T, type)                                                       \
  do {                                                                                \
    struct {                                                                          \
      T value;                                                                        \
      int index;                                                                      \
    } in[2] = {{rank % 2, rank}, {-rank, rank}}, out[2];                              \
    MPI_Allreduce(in, out, 2, type, MPI_MAXLOC, WORLD);                               \
    CHECK(out[0].index == (size > 1) && out[1].index == 0);                           \
    MPI_Allreduce(in, out, 2, type, MPI_MINLOC, WORLD);                               \
    CHECK(out[0].index == 0 && out[1].index == size - 1 && out[1].value == 1 - size); \
  } while (0)
// NOLINTEND(bugprone-macro-parentheses)

static void check_operations(void) {
  CHECK_REAL(int, MPI_INT);
  CHECK_REAL(float, MPI_FLOAT);
  CHECK_REAL(double, MPI_DOUBLE);
  CHECK_OP(long double, MPI_LONG_DOUBLE, MPI_SUM, a + b);
  CHECK_OP(double _Complex, MPI_C_DOUBLE_COMPLEX, MPI_PROD, (a) * (b));
  CHECK_OP(unsigned char, MPI_BYTE, MPI_BAND, (a) & (b));
  CHECK_OP(long, MPI_LONG, MPI_BOR, a | b);
  CHECK_OP(unsigned, MPI_UNSIGNED, MPI_BXOR, a ^ b);
  CHECK_OP(short, MPI_SHORT, MPI_LAND, (a) && (b));
  CHECK_OP(bool, MPI_C_BOOL, MPI_LOR, a || b);
  CHECK_OP(int, MPI_INT, MPI_LXOR, !a != !b);
  CHECK_LOCATION(double, MPI_DOUBLE_INT);
  CHECK_LOCATION(float, MPI_FLOAT_INT);
  CHECK_LOCATION(long, MPI_LONG_INT);
  CHECK_LOCATION(int, MPI_2INT);
  CHECK_LOCATION(short, MPI_SHORT_INT);
  CHECK_LOCATION(long double, MPI_LONG_DOUBLE_INT);
}

static void check_integers(void) {
  CHECK_INTEGER(signed char, MPI_SIGNED_CHAR);
  CHECK_INTEGER(int8_t, MPI_INT8_T);
  CHECK_INTEGER(int16_t, MPI_INT16_T);
  CHECK_INTEGER(int32_t, MPI_INT32_T);
  CHECK_INTEGER(int64_t, MPI_INT64_T);
  CHECK_INTEGER(long long, MPI_LONG_LONG);
#ifndef MPICH  // 4.0 compares unsigned integers as signed ones
  CHECK_INTEGER(unsigned char, MPI_UNSIGNED_CHAR);
  CHECK_INTEGER(unsigned short, MPI_UNSIGNED_SHORT);
  CHECK_INTEGER(unsigned long, MPI_UNSIGNED_LONG);
  CHECK_INTEGER(uint8_t, MPI_UINT8_T);
  CHECK_INTEGER(uint16_t, MPI_UINT16_T);
  CHECK_INTEGER(uint32_t, MPI_UINT32_T);
  CHECK_INTEGER(uint64_t, MPI_UINT64_T);
#endif
}

// A run of ranks. Joining two is associative, and gives nonsense unless they are adjacent and in order.
struct run {
  int first, unused, last;
};

static void join(void* in, void* inout, int* count, MPI_Datatype* type) {
  (void)type;
  const struct run* a = in;
  struct run* b = inout;
  for (int i = 0; i < *count; i++) b[i].first = a[i].last + 1 == b[i].first ? a[i].first : -99;
}

static bool is_run(struct run run, int first, int last) {
  return run.first == first && run.last == last && run.unused == 7;
}

static void check_order(bool in_place) {
  MPI_Op op;
  MPI_Datatype type;
  MPI_Op_create(join, false, &op);
  MPI_Type_vector(2, 1, 2, MPI_INT, &type);
  MPI_Type_commit(&type);
  const int total = size + 1;
  struct run in[total], out[5][total];
  for (int i = 0; i < total; i++) {
    in[i] = (struct run){rank + i, 0, rank + i};
    for (int call = 0; call < 5; call++)
      out[call][i] = in_place ? (struct run){rank + i, 7, rank + i} : (struct run){0, 7, 0};
  }
  const void* given = in_place ? MPI_IN_PLACE : in;
  MPI_Allreduce(given, out[0], 2, type, op, WORLD);
  CHECK(is_run(out[0][0], 0, size - 1) && is_run(out[0][1], 1, size));
  MPI_Reduce(rank == size / 2 ? given : in, out[1], 2, type, op, size / 2, WORLD);
  CHECK(rank != size / 2 || is_run(out[1][1], 1, size));
  MPI_Scan(given, out[2], 2, type, op, WORLD);
  CHECK(is_run(out[2][1], 1, rank + 1));
  MPI_Exscan(given, out[3], 2, type, op, WORLD);
  CHECK(rank == 0 || is_run(out[3][1], 1, rank));
  int counts[size];
  for (int r = 0; r < size; r++) counts[r] = r == 0 ? 2 : 1;
  MPI_Reduce_scatter(given, out[4], counts, type, op, WORLD);
  CHECK(is_run(out[4][counts[rank] - 1], rank + 1, rank + size));
  MPI_Op_free(&op);
  MPI_Type_free(&type);
}

static void check_long_vectors(void) {
  const int count = LONG_BYTES / sizeof(long) + 1;
  long *in = malloc(count * sizeof(long)), *out = malloc(count * sizeof(long));
  for (int i = 0; i < count; i++) in[i] = i + rank;
  MPI_Reduce(in, out, count, MPI_LONG, MPI_SUM, size - 1, WORLD);
  MPI_Allreduce(MPI_IN_PLACE, in, count, MPI_LONG, MPI_SUM, WORLD);
  for (int i = 0; i < count; i++)
    CHECK(in[i] == (long)i * size + size * (size - 1) / 2 && (rank != size - 1 || out[i] == in[i]));
  free(in);
  free(out);
}

void check_reductions(void) {
  check_operations();
  check_integers();
  check_order(false);
  check_order(true);
  check_long_vectors();
  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
  CHECK(class_of(MPI_Allreduce(MPI_IN_PLACE, &(double){1}, 1, MPI_DOUBLE, MPI_BAND, WORLD)) == MPI_ERR_OP);
  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_ARE_FATAL);
}
