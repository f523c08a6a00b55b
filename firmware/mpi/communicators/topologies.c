// What all topologies have, and graphs that every rank knows whole.
#include "topology.h"

struct wmpi_topology* wmpi_attach_topology(MPI_Comm comm, int kind, int size, int length, int sources,
                                           int destinations) {
  const size_t bytes = sizeof(struct wmpi_topology) + (length + 2L * (sources + destinations)) * sizeof(int);
  comm->topology = wmpi_allocate(bytes);
  *comm->topology = (struct wmpi_topology){bytes, kind, size, length, sources, destinations, false};
  return comm->topology;
}

int wmpi_Topo_test(MPI_Comm comm, int* kind) {
  *kind = comm->topology != NULL ? comm->topology->kind : MPI_UNDEFINED;
  return MPI_SUCCESS;
}

int wmpi_Graph_map(MPI_Comm comm, int nodes, const int index[], const int edges[], int* rank) {
  TRY(wmpi_check_intracomm(comm));
  REQUIRE(nodes >= 0 && nodes <= comm->group->size, MPI_ERR_ARG);
  for (int node = 0, edge = 0; node < nodes; node++) {
    REQUIRE(index[node] >= edge, MPI_ERR_ARG);
    for (; edge < index[node]; edge++) REQUIRE(edges[edge] >= 0 && edges[edge] < nodes, MPI_ERR_ARG);
  }
  *rank = comm->group->rank < nodes ? comm->group->rank : MPI_UNDEFINED;
  return MPI_SUCCESS;
}

int wmpi_Graph_create(MPI_Comm comm, int nodes, const int index[], const int edges[], int reorder, MPI_Comm* result) {
  (void)reorder;
  TRY(wmpi_Graph_map(comm, nodes, index, edges, &(int){0}) ?: wmpi_comm_of_first(comm, nodes, result));
  if (*result == MPI_COMM_NULL) return MPI_SUCCESS;
  const int rank = comm->group->rank, first = rank == 0 ? 0 : index[rank - 1], degree = index[rank] - first;
  struct wmpi_topology* graph =
      wmpi_attach_topology(*result, MPI_GRAPH, nodes, nodes + index[nodes - 1], degree, degree);
  copy_at_most(nodes, graph->values, nodes, index);
  copy_at_most(index[nodes - 1], graph->values + nodes, index[nodes - 1], edges);
  copy_at_most(degree, wmpi_sources(*result).ranks, degree, edges + first);
  copy_at_most(degree, wmpi_destinations(*result).ranks, degree, edges + first);
  return MPI_SUCCESS;
}

int wmpi_Graphdims_get(MPI_Comm comm, int* nodes, int* edges) {
  TRY(check_topology(comm, MPI_GRAPH));
  *nodes = comm->topology->size;
  *edges = comm->topology->length - *nodes;
  return MPI_SUCCESS;
}

int wmpi_Graph_get(MPI_Comm comm, int index_room, int edges_room, int index[], int edges[]) {
  TRY(check_topology(comm, MPI_GRAPH));
  const struct wmpi_topology* graph = comm->topology;
  copy_at_most(index_room, index, graph->size, graph->values);
  copy_at_most(edges_room, edges, graph->length - graph->size, graph->values + graph->size);
  return MPI_SUCCESS;
}

int wmpi_Graph_neighbors_count(MPI_Comm comm, int rank, int* count) {
  TRY(check_topology(comm, MPI_GRAPH));
  REQUIRE(rank >= 0 && rank < comm->topology->size, MPI_ERR_RANK);
  *count = comm->topology->values[rank] - (rank == 0 ? 0 : comm->topology->values[rank - 1]);
  return MPI_SUCCESS;
}

int wmpi_Graph_neighbors(MPI_Comm comm, int rank, int room, int neighbours[]) {
  int count = 0;
  TRY(wmpi_Graph_neighbors_count(comm, rank, &count));
  const struct wmpi_topology* graph = comm->topology;
  copy_at_most(room, neighbours, count, graph->values + graph->size + graph->values[rank] - count);
  return MPI_SUCCESS;
}
