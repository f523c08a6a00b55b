// Barrier, Bcast, Reduce and Allreduce, against results that each rank works out for itself. Any MPI can run it.
// usage: [MANY_THREADS=1] collectives TRIAL [NUMBER]...
#define _GNU_SOURCE  // NOLINT(bugprone-reserved-identifier)
#include <complex.h>
#include <mpi.h>
#include <sched.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
#define CHECK(condition) ((condition) ? (void)0 : fail(__LINE__, #condition))
#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

static int rank, ranks;

static void fail(int line, const char* condition) {
  fprintf(stderr, "rank %d, line %d: %s\n", rank, line, condition);
  MPI_Abort(WORLD, 1);
}

static uint64_t scrambled(uint64_t who, uint64_t what) {
  const uint64_t bits = (who * 1000003 + what + 1) * 0x9e3779b97f4a7c15;
  return (bits ^ bits >> 31) * 0xbf58476d1ce4e5b9;
}

// Of this many items, and one more that must stay as it is. The root of each call depends on `turn`.
static void all_four(MPI_Comm comm, int count, int turn) {
  int me = 0, size = 0;
  MPI_Comm_rank(comm, &me);
  MPI_Comm_size(comm, &size);
  const int root = turn % size;
  double *ours = malloc((count + 1) * sizeof *ours), *sums = malloc((count + 1) * sizeof *sums);
  for (int in_place = 0; in_place < 2; in_place++) {
    for (int all = 0; all < 2; all++) {
      const bool gets = all || me == root;
      for (int i = 0; i <= count; i++) sums[i] = ours[i] = (me + 1.0) * (i + turn);
      const void* sent = in_place && gets ? MPI_IN_PLACE : ours;
      if (all) MPI_Allreduce(sent, sums, count, MPI_DOUBLE, MPI_SUM, comm);
      if (!all) MPI_Reduce(sent, gets ? sums : NULL, count, MPI_DOUBLE, MPI_SUM, root, comm);
      for (int i = 0; i < count && gets; i++) CHECK(sums[i] == size * (size + 1.0) / 2 * (i + turn));
      CHECK(sums[count] == ours[count]);
    }
  }
  unsigned char* bytes = (unsigned char*)ours + 1;
  const int length = count * 7;
  for (int i = 0; i <= length; i++) bytes[i] = me == root ? (i + turn) % 251 : 255;
  MPI_Bcast(bytes, length, MPI_BYTE, root, comm);
  for (int i = 0; i < length; i++) CHECK(bytes[i] == (i + turn) % 251);
  CHECK(me == root || bytes[length] == 255);
  MPI_Barrier(comm);
  free(ours);
  free(sums);
}

// Each number is a count of doubles.
static void lengths(char** numbers) {
  for (int turn = 1; *numbers != NULL; turn += 3) all_four(WORLD, atoi(*numbers++), turn);
}

enum { ITEMS = 83 };

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types, and expressions in `a`, `b`, `r` and `i`.
#define TRY(T, type, op, value, result)                           \
  {                                                               \
    T ours[ITEMS], got[ITEMS];                                    \
    for (int i = 0, r = rank; i < ITEMS; i++) ours[i] = (T)value; \
    MPI_Allreduce(ours, got, ITEMS, type, op, WORLD);             \
    for (int i = 0; i < ITEMS; i++) {                             \
      T a = got[i];                                               \
      for (int r = 0; r < ranks; r++) {                           \
        const T b = (T)value;                                     \
        a = r == 0 ? b : (T)(result);                             \
      }                                                           \
      CHECK(SAME(a, got[i]));                                     \
    }                                                             \
  }
#define SAME(x, y) ((x) == (y))
#define ANY scrambled(r, i)
#define SMALL ((int)(ANY >> 40) % 7 - 3)
#define TRUTH (ANY >> 40 & 3 ? ANY << 8 * (i % sizeof *ours) : 0)
#define ORDERS(T, type, value) TRY(T, type, MPI_MAX, value, a > b ? a : b) TRY(T, type, MPI_MIN, value, a < b ? a : b)
#define ARITHMETIC(T, type, value) TRY(T, type, MPI_SUM, value, a + b) TRY(T, type, MPI_PROD, value, a* b)
#define LOGIC(T, type) \
  TRY(T, type, MPI_LAND, TRUTH, a&& b) TRY(T, type, MPI_LOR, TRUTH, a || b) TRY(T, type, MPI_LXOR, TRUTH, !a != !b)
#define BITS(T, type) \
  TRY(T, type, MPI_BAND, ANY, a& b) TRY(T, type, MPI_BOR, ANY, a | b) TRY(T, type, MPI_BXOR, ANY, a ^ b)
#define INTEGER(T, type) \
  ORDERS(T, type, ANY)   \
  ARITHMETIC(T, type, SMALL) TRY(T, type, MPI_SUM, (ANY >> 4), 0ULL + a + b) LOGIC(T, type) BITS(T, type)
#define REAL(T, type) ORDERS(T, type, (SMALL / 4.0)) ARITHMETIC(T, type, (SMALL / 4.0))
#define LOCATION(op, type, beats)                 \
  TRY(pair, type, op, ((pair){SMALL, r * 5 % 7}), \
      a.value beats b.value || (a.value == b.value && a.index < b.index) ? a : b)
#define PAIR(T, type)                                           \
  {                                                             \
    typedef struct {                                            \
      T value;                                                  \
      int index;                                                \
    } pair;                                                     \
    LOCATION(MPI_MAXLOC, type, >) LOCATION(MPI_MINLOC, type, <) \
  }

// 4 * 11 calls. They are apart since MPICH 4.0 orders these types as if they had signs.
static void unsigned_types(char** numbers) {
  (void)numbers;
  INTEGER(uint8_t, MPI_UINT8_T)
  INTEGER(uint16_t, MPI_UINT16_T)
  INTEGER(uint32_t, MPI_UINT32_T)
  INTEGER(uint64_t, MPI_UINT64_T)
}

// 4 * 11 + 2 * 4 + 3 + 3 + 2 + 5 * 2 calls.
static void types(char** numbers) {
  (void)numbers;
  INTEGER(signed char, MPI_SIGNED_CHAR)
  INTEGER(short, MPI_SHORT)
  INTEGER(int, MPI_INT)
  INTEGER(long, MPI_LONG)
  REAL(float, MPI_FLOAT)
  REAL(double, MPI_DOUBLE)
  LOGIC(bool, MPI_C_BOOL)
  BITS(unsigned char, MPI_BYTE)
  TRY(float complex, MPI_C_FLOAT_COMPLEX, MPI_SUM, (SMALL + r * I), a + b)
  TRY(double complex, MPI_C_DOUBLE_COMPLEX, MPI_SUM, (SMALL + r * I), a + b)
#undef SAME
#define SAME(x, y) ((x).value == (y).value && (x).index == (y).index)
  PAIR(short, MPI_SHORT_INT)
  PAIR(int, MPI_2INT)
  PAIR(long, MPI_LONG_INT)
  PAIR(float, MPI_FLOAT_INT)
  PAIR(double, MPI_DOUBLE_INT)
#undef SAME
#define SAME(x, y) ((x) == (y))
}

static void keep_the_later(void* in, void* inout, int* count, MPI_Datatype* type) {
  (void)in, (void)inout, (void)count, (void)type;
}

// Three calls that no switch can do.
static void unusual(char** numbers) {
  (void)numbers;
  MPI_Op later = MPI_OP_NULL;
  MPI_Op_create(keep_the_later, 0, &later);
  TRY(int, MPI_INT, later, ANY, b)
  TRY(long double, MPI_LONG_DOUBLE, MPI_SUM, SMALL, a + b)
  TRY(double complex, MPI_C_DOUBLE_COMPLEX, MPI_PROD, (SMALL + I), a* b)
}
// NOLINTEND(bugprone-macro-parentheses)

// Each rank lays out the same numbers in its own way.
static void layouts(char** numbers) {
  (void)numbers;
  enum { COUNT = 1500 };
  static int items[3 * COUNT];
  const int stride = 1 + rank % 3;
  MPI_Datatype spread = MPI_DATATYPE_NULL;
  MPI_Type_vector(COUNT, 1, stride, MPI_INT, &spread);
  MPI_Type_commit(&spread);
  for (int root = 0; root < ranks; root++) {
    for (int i = 0; i < COUNT * stride; i++) items[i] = rank == root && i % stride == 0 ? root + i / stride : -1;
    MPI_Bcast(items, stride == 1 ? COUNT : 1, stride == 1 ? MPI_INT : spread, root, WORLD);
    for (int i = 0; i < COUNT * stride; i++) CHECK(items[i] == (i % stride == 0 ? root + i / stride : -1));
  }
}

// A sum that any other order would round differently, with the ranks late in another order each time.
static void rounding(char** numbers) {
  const int count = atoi(numbers[0]);
  const size_t bytes = count * sizeof(double);
  double *ours = malloc(bytes), *first = malloc(bytes), *sums = malloc(bytes), *all = malloc(bytes * ranks);
  for (int i = 0; i < count; i++) ours[i] = (double)(int64_t)scrambled(rank, i) / (double)(scrambled(i, rank) >> 20);
  for (int turn = 0; turn < 6; turn++) {
    usleep(turn == 0 ? 0 : scrambled(turn, rank) % 40);
    MPI_Allreduce(ours, turn == 0 ? first : sums, count, MPI_DOUBLE, MPI_SUM, WORLD);
    CHECK(turn == 0 || memcmp(first, sums, bytes) == 0);
  }
  MPI_Allgather(first, count, MPI_DOUBLE, all, count, MPI_DOUBLE, WORLD);
  for (int r = 0; r < ranks; r++) CHECK(memcmp(first, all + r * count, bytes) == 0);
  for (int i = 0; i < 8 && rank == 0; i++) printf("%a\n", first[i]);
}

// None leaves a barrier before the last has come. Then one rank is late for many calls that let the others run ahead.
static void lateness(char** numbers) {
  (void)numbers;
  MPI_Barrier(WORLD);
  for (int late = 0; late < ranks; late++) {
    const double start = MPI_Wtime();
    if (rank == late) usleep(2000);
    MPI_Barrier(WORLD);
    CHECK(MPI_Wtime() - start > 1e-3);
  }
  for (int call = 0; call < 400; call++) {
    if (call % 100 == 0 && rank == call / 100 % ranks) usleep(3000);
    int value = call < 200 && rank != 1 % ranks ? -1 : call, sum = 0;
    if (call < 200) MPI_Bcast(&value, 1, MPI_INT, 1 % ranks, WORLD);
    if (call >= 200) MPI_Reduce(&value, &sum, 1, MPI_INT, MPI_SUM, 2 % ranks, WORLD);
    CHECK(value == call && (call < 200 || rank != 2 % ranks || sum == call * ranks));
  }
}

// Rounds, communicators at once, and doubles. Each is freed just after a call that some of its ranks do not wait for.
static void communicators(char** numbers) {
  const int rounds = atoi(numbers[0]), many = atoi(numbers[1]), count = atoi(numbers[2]);
  MPI_Comm* comms = malloc(many * sizeof(MPI_Comm));
  for (int round = 0; round < rounds; round++) {
    for (int c = 0; c < many; c++) {
      const uint64_t choice = scrambled(round * many + c, rank);
      MPI_Comm_split(WORLD, c % 2 == 0 ? 0 : (rank + c / 2) / 2 % 2, (int)(choice >> 40), &comms[c]);
    }
    for (int c = 0; c < many; c++) all_four(comms[c], count, round + c);
    for (int c = 0; c < many; c++) {
      int me = 0, size = 0, sum = 0;
      MPI_Comm_rank(comms[c], &me);
      MPI_Comm_size(comms[c], &size);
      MPI_Reduce(&(int){1}, &sum, 1, MPI_INT, MPI_SUM, 0, comms[c]);
      CHECK(me != 0 || sum == size);
      MPI_Comm_free(&comms[c]);
    }
  }
  free(comms);
}

// An odd rank enters each collective only once its messages with an even one, which is in there already, are complete.
static void traffic(char** numbers) {
  (void)numbers;
  static const int sizes[] = {1, 3000, 100000};
  static int sent[100000], received[100000];
  const int peer = (rank ^ 1) < ranks ? rank ^ 1 : rank;
  MPI_Barrier(WORLD);
  for (int turn = 0; turn < 2 * COUNT_OF(sizes); turn++) {
    const int count = sizes[turn / 2];
    for (int i = 0; i < count; i++) sent[i] = rank + i + turn;
    MPI_Request requests[2];
    if (rank % 2 == turn % 2) usleep(100);
    MPI_Irecv(received, count, MPI_INT, peer, 0, WORLD, &requests[0]);
    MPI_Issend(sent, count, MPI_INT, peer, 0, WORLD, &requests[1]);
    if (rank % 2 == 1) MPI_Waitall(2, requests, (MPI_Status[2]){0});
    all_four(WORLD, turn % 2 * 700, turn);
    MPI_Waitall(2, requests, (MPI_Status[2]){0});
    for (int i = 0; i < count; i++) CHECK(received[i] == peer + i + turn);
  }
}

// The same, on a core that messages do not interrupt.
static void traffic_on_second_core(char** numbers) {
  cpu_set_t second;
  CPU_ZERO(&second);
  CPU_SET(1, &second);
  CHECK(sched_setaffinity(0, sizeof second, &second) == 0);
  traffic(numbers);
}

// An odd rank enters the blocking call only once its non-blocking one is complete, which needs the others' help.
static void overlap(char** numbers) {
  (void)numbers;
  MPI_Comm other = MPI_COMM_NULL;
  MPI_Comm_dup(WORLD, &other);
  for (int turn = 0; turn < 3; turn++) {
    int sum = 0;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Iallreduce(&turn, &sum, 1, MPI_INT, MPI_SUM, other, &request);
    if (turn == 2) MPI_Comm_free(&other);
    if (rank % 2 == 1) MPI_Wait(&request, MPI_STATUS_IGNORE);
    all_four(WORLD, 125 * turn, turn);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(sum == turn * ranks);
  }
}

static void disagreement(char** numbers) {
  (void)numbers;
  MPI_Allreduce(MPI_IN_PLACE, (int[2]){0}, 1 + rank % 2, MPI_INT, MPI_SUM, WORLD);
}

int main(int argc, char** argv) {
#define TRIAL(name) {#name, name}
  static const struct {
    const char* name;
    void (*run)(char** numbers);
  } trials[] = {TRIAL(lengths),
                TRIAL(types),
                TRIAL(unsigned_types),
                TRIAL(unusual),
                TRIAL(layouts),
                TRIAL(rounding),
                TRIAL(lateness),
                TRIAL(communicators),
                TRIAL(traffic),
                TRIAL(disagreement),
                TRIAL(traffic_on_second_core),
                TRIAL(overlap)};
  MPI_Init_thread(&argc, &argv, getenv("MANY_THREADS") ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &(int){0});
  MPI_Comm_rank(WORLD, &rank);
  MPI_Comm_size(WORLD, &ranks);
  int trial = 0;
  while (trial < COUNT_OF(trials) && strcmp(trials[trial].name, argv[1]) != 0) trial++;
  CHECK(trial < COUNT_OF(trials));
  trials[trial].run(argv + 2);
  return MPI_Finalize();
}
