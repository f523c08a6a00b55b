// Runs the groups of checks that the arguments name, and prints each name when all ranks have passed.
#include <stdio.h>

#include "checks.h"

int rank, size, left, right;

void check(bool holds, const char* what, const char* file, int line) {
  if (holds) return;
  fprintf(stderr, "%s:%d: rank %d of %d: failed: %s\n", file, line, rank, size, what);
  MPI_Abort(WORLD, 1);
}

int class_of(int code) {
  MPI_Error_class(code, &code);
  return code;
}

int count_of(const MPI_Status* status, MPI_Datatype type) {
  int count = -1;
  MPI_Get_count(status, type, &count);
  return count;
}

int shared_random(int limit) {
  static uint64_t state = 1;
  state = state * 6364136223846793005 + 2 * (uint64_t)size + 1;
  return (int)((state >> 33) % limit);
}

static unsigned char byte_at(int at, int seed) { return (unsigned char)(at + (at >> 8) * 7 + seed * 29); }

unsigned char* make_bytes(int length, int seed) {
  unsigned char* bytes = malloc(length + 1);
  for (int at = 0; at < length; at++) bytes[at] = byte_at(at, seed);
  bytes[length] = 0xa5;
  return bytes;
}

bool holds_bytes(unsigned char* bytes, int length, int seed) {
  bool same = bytes[length] == 0xa5;
  for (int at = 0; at < length; at++) same &= bytes[at] == byte_at(at, seed);
  free(bytes);
  return same;
}

int main(int argc, char** argv) {
  static const struct {
    const char* name;
    void (*run)(void);
  } groups[] = {{"messages", check_messages},
                {"requests", check_requests},
                {"datatypes", check_datatypes},
                {"collectives", check_collectives},
                {"reductions", check_reductions},
                {"communicators", check_communicators},
                {"topologies", check_topologies},
                {"profiling", check_profiling},
                {"algorithms", check_algorithms},
                {"nonblocking", check_nonblocking},
                {"intercommunicators", check_intercommunicators},
                {"neighbours", check_neighbours},
                {"windows", check_windows},
                {"files", check_files},
                {"objects", check_objects}};
  int before = true, after = false;
  MPI_Initialized(&before);
  MPI_Init(&argc, &argv);
  MPI_Initialized(&after);
  CHECK(!before && after);
  MPI_Comm_rank(WORLD, &rank);
  MPI_Comm_size(WORLD, &size);
  left = (rank + size - 1) % size;
  right = (rank + 1) % size;
  for (int i = 1; i < argc; i++) {
    for (int group = 0; group < COUNT(groups); group++) {
      if (strcmp(argv[i], groups[group].name) != 0) continue;
      groups[group].run();
      MPI_Barrier(WORLD);
      if (rank == 0) puts(argv[i]);
    }
  }
  MPI_Finalized(&before);
  MPI_Finalize();
  MPI_Finalized(&after);
  return before || !after;
}
