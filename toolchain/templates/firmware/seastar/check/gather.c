// Every rank sends rank 0 a few long messages at once, and rank 0 checks them.
#include <mpi.h>
#include <stdio.h>

#define MESSAGES 3
#define WORDS 2000

static int words[WORDS];

static int word_of(int rank, int message, int place) { return (rank * MESSAGES + message) * WORDS + place; }

int main(int argc, char** argv) {
  int rank, ranks, wrong = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  for (int message = 0; message < MESSAGES; message++) {
    if (rank != 0) {
      for (int i = 0; i < WORDS; i++) words[i] = word_of(rank, message, i);
      MPI_Send(words, WORDS, MPI_INT, 0, 0, MPI_COMM_WORLD);
    }
    for (int source = 1; rank == 0 && source < ranks; source++) {
      MPI_Recv(words, WORDS, MPI_INT, source, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      for (int i = 0; i < WORDS; i++) wrong += words[i] != word_of(source, message, i);
    }
  }
  if (rank == 0) printf("%d words are wrong\n", wrong);
  MPI_Finalize();
  return wrong != 0;
}
