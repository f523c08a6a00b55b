// A profiling library sees the program's calls, and none that MPI makes of itself.
#include "checks.h"

static int starts;

int MPI_Start(MPI_Request* request) {
  starts++;
  return PMPI_Start(request);
}

void check_profiling(void) {
  MPI_Request requests[2];
  int from = -1;
  MPI_Recv_init(&from, 1, MPI_INT, left, 0, WORLD, &requests[0]);
  MPI_Send_init(&rank, 1, MPI_INT, right, 0, WORLD, &requests[1]);
  starts = 0;
  MPI_Start(&requests[0]);
  MPI_Startall(1, &requests[1]);
  PMPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  CHECK(starts == 1 && from == left);
  for (int i = 0; i < 2; i++) MPI_Request_free(&requests[i]);
}
