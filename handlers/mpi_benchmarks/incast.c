// All other ranks send to rank 0 at once, and it counts the messages that are missing, damaged or out of order.
#include <stdint.h>

#include "benchmarks.h"

static uint32_t word_of(int rank, int message, int at) {
  return (uint32_t)rank * 2654435761U + (uint32_t)message * 40503U + (uint32_t)at;
}

static void send_all(const struct trial* trial, int words) {
  uint32_t* data = allocate((size_t)trial->repeats * trial->bytes);
  MPI_Request* sends = allocate(trial->repeats * sizeof(MPI_Request));
  for (int i = 0; i < trial->repeats * words; i++) data[i] = word_of(trial->rank, i / words, i % words);
  MPI_Bcast(NULL, 0, MPI_BYTE, 0, WORLD);
  for (int i = 0; i < trial->repeats; i++) MPI_Isend(data + i * words, words, MPI_UINT32_T, 0, 0, WORLD, &sends[i]);
  MPI_Waitall(trial->repeats, sends, MPI_STATUSES_IGNORE);
  free(sends);
  free(data);
}

// A message that never came would end the run as a deadlock.
static void receive_all(const struct trial* trial, int words) {
  int* counts = allocate(trial->ranks * sizeof(int));
  const uint32_t* data = (const uint32_t*)trial->received;
  const int messages = (trial->ranks - 1) * trial->repeats;
  int wrong = 0;
  weir_measure_begin();
  MPI_Bcast(NULL, 0, MPI_BYTE, 0, WORLD);
  for (int i = 0; i < messages; i++) {
    MPI_Status status;
    int count = 0;
    MPI_Recv(trial->received, words, MPI_UINT32_T, MPI_ANY_SOURCE, 0, WORLD, &status);
    MPI_Get_count(&status, MPI_UINT32_T, &count);
    const int message = counts[status.MPI_SOURCE]++;
    bool differs = count != words || message >= trial->repeats;
    for (int at = 0; at < words; at++) differs |= data[at] != word_of(status.MPI_SOURCE, message, at);
    wrong += differs;
  }
  weir_measure_end();
  weir_metric("messages", messages);
  weir_metric("wrong_messages", wrong);
  free(counts);
}

void incast(const struct trial* trial) {
  (trial->rank == 0 ? receive_all : send_all)(trial, trial->bytes / (int)sizeof(uint32_t));
}
