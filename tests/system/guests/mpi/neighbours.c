// Distributed graphs, and collectives among neighbours.
#include "checks.h"

static void check_line(void) {
  MPI_Comm line;
  MPI_Request request;
  MPI_Cart_create(WORLD, 1, &size, (int[]){false}, false, &line);
  int heard[2] = {-1, -1};
  MPI_Neighbor_allgather(&rank, 1, MPI_INT, heard, 1, MPI_INT, line);
  CHECK(heard[0] == rank - 1 && heard[1] == (rank + 1 < size ? rank + 1 : -1));
  MPI_Ineighbor_alltoall((int[]){10 * rank, 10 * rank + 1}, 1, MPI_INT, heard, 1, MPI_INT, line, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  CHECK(heard[0] == (rank > 0 ? 10 * left + 1 : -1) && heard[1] == (rank + 1 < size ? 10 * right : -1));
  MPI_Comm_free(&line);
}

// Each rank states an edge of which it is not the source.
static void check_ring(void) {
  MPI_Comm ring;
  MPI_Dist_graph_create(WORLD, 1, &right, (int[]){1}, (int[]){(rank + 2) % size}, (int[]){50 + right}, MPI_INFO_NULL,
                        false, &ring);
  int kind, in, out, is_weighted, source, source_weight, destination, destination_weight;
  MPI_Topo_test(ring, &kind);
  MPI_Dist_graph_neighbors_count(ring, &in, &out, &is_weighted);
  CHECK(kind == MPI_DIST_GRAPH && in == 1 && out == 1 && is_weighted);
  MPI_Dist_graph_neighbors(ring, 1, &source, &source_weight, 1, &destination, &destination_weight);
  CHECK(source == left && source_weight == 50 + left && destination == right && destination_weight == 50 + rank);
  double heard[2] = {0, 0};
  MPI_Neighbor_alltoallw(&(double){rank + 0.5}, (int[]){1}, (MPI_Aint[]){0}, (MPI_Datatype[]){MPI_DOUBLE}, heard,
                         (int[]){1}, (MPI_Aint[]){sizeof(double)}, (MPI_Datatype[]){MPI_DOUBLE}, ring);
  CHECK(heard[0] == 0 && heard[1] == left + 0.5);
  MPI_Comm_free(&ring);
}

// Each rank hears from all that are before it, the nearest first.
static void check_triangle(void) {
  int sources[size], destinations[size], counts[size], starts[size], heard[2 * size];
  for (int i = 0; i < size; i++) {
    sources[i] = rank - 1 - i, destinations[i] = rank + 1 + i;
    counts[i] = 1, starts[i] = 2 * i;
  }
  MPI_Comm graph;
  MPI_Dist_graph_create_adjacent(WORLD, rank, sources, MPI_UNWEIGHTED, size - 1 - rank, destinations, MPI_UNWEIGHTED,
                                 MPI_INFO_NULL, false, &graph);
  MPI_Neighbor_allgatherv(&rank, 1, MPI_INT, heard, counts, starts, MPI_INT, graph);
  for (int i = 0; i < rank; i++) CHECK(heard[2 * i] == rank - 1 - i);
  MPI_Comm_free(&graph);
}

void check_neighbours(void) {
  check_line();
  check_ring();
  check_triangle();
}
