// Keeps the network busy with short and long messages.
#include <mpi.h>

static char out[6000], in[6000];

int main(int argc, char** argv) {
  int rank = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int bytes = 0; bytes < (int)sizeof out; bytes += 1 + bytes / 12)
    MPI_Sendrecv(out, bytes, MPI_CHAR, !rank, 0, in, bytes, MPI_CHAR, !rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  return MPI_Finalize();
}
