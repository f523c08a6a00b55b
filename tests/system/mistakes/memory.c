// The trials of memory.h, as whichever kind of program IN_... names.
#include "memory.h"

#if defined IN_handler
#include <weir/handler.h>

static void send_out(const void* data, uint32_t length) { weir_reply(data, length); }

WEIR_PACKET_HANDLER(try, const char* message, uint32_t length) {
  char request[32] = "";
  try_memory(memcpy(request, message, length));
}

#elif defined IN_host
#include <weir/host.h>

static void send_out(const void* data, uint32_t length) { weir_send(weir_node_named("sink0"), 0, data, length); }

int main(int argc, char** argv) { try_memory(argv[argc - 1]); }

#elif defined IN_rank
#include <mpi.h>

static void send_out(const void* data, uint32_t length) { MPI_Send(data, (int)length, MPI_BYTE, 0, 0, MPI_COMM_WORLD); }

int main(int argc, char** argv) {
  int rank = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 1) {
    try_memory(argv[argc - 1]);
    MPI_Send(NULL, 0, MPI_BYTE, 0, 1, MPI_COMM_WORLD);
  }
  char data[64];
  for (MPI_Status status = {.MPI_TAG = 0}; rank == 0 && status.MPI_TAG == 0;)
    MPI_Recv(data, sizeof data, MPI_BYTE, 1, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
  return MPI_Finalize();
}

#else
static void send_out(const void* data, uint32_t length) { hide((char*)data + length); }

int main(int argc, char** argv) { try_memory(argv[argc - 1]); }
#endif
