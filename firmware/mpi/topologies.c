// Cartesian and graph topologies. Ranks are never reordered.
#include <string.h>

#include "core.h"

static int check_topology(MPI_Comm comm, int kind) {
  return wmpi_check_comm(comm)
             ?: comm->topology != NULL && comm->topology->kind == kind ? MPI_SUCCESS
                                                                       : MPI_ERR_TOPOLOGY;
}

static void attach(MPI_Comm comm, int kind, int size, const int first[], int more, const int second[]) {
  struct wmpi_topology* topology = wmpi_allocate(sizeof *topology + (size + more) * sizeof(int));
  *topology = (struct wmpi_topology){kind, size, size + more};
  memcpy(topology->values, first, size * sizeof(int));
  memcpy(topology->values + size, second, more * sizeof(int));
  comm->topology = topology;
}

static void copy_at_most(int room, int* to, int count, const int* from) {
  for (int i = 0; i < room && i < count; i++) to[i] = from[i];
}

int MPI_Topo_test(MPI_Comm comm, int* kind) {
  TRY(comm, wmpi_check_comm(comm));
  *kind = comm->topology != NULL ? comm->topology->kind : MPI_UNDEFINED;
  return MPI_SUCCESS;
}

// Writes `nodes` as `count` falling factors of at most `limit`, with the first as small as can be.
static bool factorize(int nodes, int count, int limit, int factors[]) {
  if (count <= 1) return count == 0 ? nodes == 1 : (factors[0] = nodes) <= limit;
  for (factors[0] = 1; factors[0] <= weir_min(limit, nodes); factors[0]++) {
    if (nodes % factors[0] == 0 && factorize(nodes / factors[0], count - 1, factors[0], factors + 1)) return true;
  }
  return false;
}

int MPI_Dims_create(int nodes, int count, int dims[]) {
  REQUIRE(NULL, nodes > 0 && count >= 0, MPI_ERR_DIMS);
  int open = 0, factors[count + 1];
  for (int i = 0; i < count; i++) {
    REQUIRE(NULL, dims[i] == 0 || (dims[i] > 0 && nodes % dims[i] == 0), MPI_ERR_DIMS);
    open += dims[i] == 0;
    nodes /= dims[i] ?: 1;
  }
  REQUIRE(NULL, factorize(nodes, open, nodes, factors), MPI_ERR_DIMS);
  for (int i = 0, next = 0; i < count; i++) dims[i] = dims[i] ?: factors[next++];
  return MPI_SUCCESS;
}

int MPI_Cart_map(MPI_Comm comm, int count, const int dims[], const int periods[], int* rank) {
  (void)periods;
  TRY(comm, wmpi_check_intracomm(comm));
  REQUIRE(comm, count >= 0, MPI_ERR_DIMS);
  long nodes = 1;
  for (int i = 0; i < count; i++) {
    nodes *= dims[i];
    REQUIRE(comm, nodes > 0 && nodes <= comm->group->size, MPI_ERR_DIMS);
  }
  *rank = comm->group->rank < nodes ? comm->group->rank : MPI_UNDEFINED;
  return MPI_SUCCESS;
}

int MPI_Cart_create(MPI_Comm comm, int count, const int dims[], const int periods[], int reorder, MPI_Comm* result) {
  (void)reorder;
  int rank = 0;
  const int error = PMPI_Cart_map(comm, count, dims, periods, &rank);
  if (error != MPI_SUCCESS) return error;
  TRY(comm, wmpi_split(comm, rank == MPI_UNDEFINED ? MPI_UNDEFINED : 0, rank, result));
  if (*result != MPI_COMM_NULL) attach(*result, MPI_CART, count, dims, count, periods);
  return MPI_SUCCESS;
}

int MPI_Cartdim_get(MPI_Comm comm, int* count) {
  TRY(comm, check_topology(comm, MPI_CART));
  *count = comm->topology->size;
  return MPI_SUCCESS;
}

int MPI_Cart_coords(MPI_Comm comm, int rank, int room, int coords[]) {
  TRY(comm, check_topology(comm, MPI_CART));
  REQUIRE(comm, rank >= 0 && rank < comm->group->size, MPI_ERR_RANK);
  REQUIRE(comm, room >= comm->topology->size, MPI_ERR_ARG);
  for (int i = comm->topology->size - 1; i >= 0; i--) {
    coords[i] = rank % comm->topology->values[i];
    rank /= comm->topology->values[i];
  }
  return MPI_SUCCESS;
}

int MPI_Cart_get(MPI_Comm comm, int room, int dims[], int periods[], int coords[]) {
  TRY(comm, check_topology(comm, MPI_CART));
  const struct wmpi_topology* cart = comm->topology;
  copy_at_most(room, dims, cart->size, cart->values);
  for (int i = 0; i < room && i < cart->size; i++) periods[i] = cart->values[cart->size + i] != 0;
  return PMPI_Cart_coords(comm, comm->group->rank, room, coords);
}

// Gives MPI_PROC_NULL beyond an edge.
static int wrapped(const struct wmpi_topology* cart, int dimension, long coordinate) {
  const int size = cart->values[dimension];
  const int inside = (int)((coordinate % size + size) % size);
  return inside == coordinate || cart->values[cart->size + dimension] ? inside : MPI_PROC_NULL;
}

int MPI_Cart_rank(MPI_Comm comm, const int coords[], int* rank) {
  TRY(comm, check_topology(comm, MPI_CART));
  *rank = 0;
  for (int i = 0; i < comm->topology->size; i++) {
    const int coordinate = wrapped(comm->topology, i, coords[i]);
    REQUIRE(comm, coordinate != MPI_PROC_NULL, MPI_ERR_ARG);
    *rank = *rank * comm->topology->values[i] + coordinate;
  }
  return MPI_SUCCESS;
}

static int neighbour(MPI_Comm comm, int dimension, long distance) {
  const struct wmpi_topology* cart = comm->topology;
  int step = 1;
  for (int i = dimension + 1; i < cart->size; i++) step *= cart->values[i];
  const int here = comm->group->rank / step % cart->values[dimension],
            there = wrapped(cart, dimension, here + distance);
  return there == MPI_PROC_NULL ? there : comm->group->rank + (there - here) * step;
}

int MPI_Cart_shift(MPI_Comm comm, int dimension, int distance, int* source, int* destination) {
  TRY(comm, check_topology(comm, MPI_CART));
  REQUIRE(comm, dimension >= 0 && dimension < comm->topology->size, MPI_ERR_DIMS);
  *source = neighbour(comm, dimension, -(long)distance);
  *destination = neighbour(comm, dimension, distance);
  return MPI_SUCCESS;
}

int MPI_Cart_sub(MPI_Comm comm, const int keeps[], MPI_Comm* result) {
  TRY(comm, check_topology(comm, MPI_CART));
  const int size = comm->topology->size;
  int dims[size + 1], periods[size + 1], coords[size + 1], kept = 0, colour = 0;
  memset(coords, 0, sizeof coords);
  PMPI_Cart_get(comm, size, dims, periods, coords);
  for (int i = 0; i < size; i++) {
    if (keeps[i]) {
      dims[kept] = dims[i];
      periods[kept++] = periods[i];
    } else {
      colour = colour * dims[i] + coords[i];
    }
  }
  TRY(comm, wmpi_split(comm, colour, comm->group->rank, result));
  attach(*result, MPI_CART, kept, dims, kept, periods);
  return MPI_SUCCESS;
}

int MPI_Graph_map(MPI_Comm comm, int nodes, const int index[], const int edges[], int* rank) {
  TRY(comm, wmpi_check_intracomm(comm));
  REQUIRE(comm, nodes >= 0 && nodes <= comm->group->size, MPI_ERR_ARG);
  for (int node = 0, edge = 0; node < nodes; node++) {
    REQUIRE(comm, index[node] >= edge, MPI_ERR_ARG);
    for (; edge < index[node]; edge++) REQUIRE(comm, edges[edge] >= 0 && edges[edge] < nodes, MPI_ERR_ARG);
  }
  *rank = comm->group->rank < nodes ? comm->group->rank : MPI_UNDEFINED;
  return MPI_SUCCESS;
}

int MPI_Graph_create(MPI_Comm comm, int nodes, const int index[], const int edges[], int reorder, MPI_Comm* result) {
  (void)reorder;
  int rank = 0;
  const int error = PMPI_Graph_map(comm, nodes, index, edges, &rank);
  if (error != MPI_SUCCESS) return error;
  TRY(comm, wmpi_split(comm, rank == MPI_UNDEFINED ? MPI_UNDEFINED : 0, rank, result));
  if (*result != MPI_COMM_NULL) attach(*result, MPI_GRAPH, nodes, index, index[nodes - 1], edges);
  return MPI_SUCCESS;
}

int MPI_Graphdims_get(MPI_Comm comm, int* nodes, int* edges) {
  TRY(comm, check_topology(comm, MPI_GRAPH));
  *nodes = comm->topology->size;
  *edges = comm->topology->length - *nodes;
  return MPI_SUCCESS;
}

int MPI_Graph_get(MPI_Comm comm, int index_room, int edges_room, int index[], int edges[]) {
  TRY(comm, check_topology(comm, MPI_GRAPH));
  const struct wmpi_topology* graph = comm->topology;
  copy_at_most(index_room, index, graph->size, graph->values);
  copy_at_most(edges_room, edges, graph->length - graph->size, graph->values + graph->size);
  return MPI_SUCCESS;
}

int MPI_Graph_neighbors_count(MPI_Comm comm, int rank, int* count) {
  TRY(comm, check_topology(comm, MPI_GRAPH));
  REQUIRE(comm, rank >= 0 && rank < comm->topology->size, MPI_ERR_RANK);
  *count = comm->topology->values[rank] - (rank == 0 ? 0 : comm->topology->values[rank - 1]);
  return MPI_SUCCESS;
}

int MPI_Graph_neighbors(MPI_Comm comm, int rank, int room, int neighbours[]) {
  int count = 0;
  const int error = PMPI_Graph_neighbors_count(comm, rank, &count);
  if (error != MPI_SUCCESS) return error;
  const struct wmpi_topology* graph = comm->topology;
  copy_at_most(room, neighbours, count, graph->values + graph->size + graph->values[rank] - count);
  return MPI_SUCCESS;
}

PROFILED(MPI_Topo_test, MPI_Dims_create, MPI_Cart_map, MPI_Cart_create, MPI_Cartdim_get, MPI_Cart_coords, MPI_Cart_get,
         MPI_Cart_rank, MPI_Cart_shift, MPI_Cart_sub, MPI_Graph_map, MPI_Graph_create, MPI_Graphdims_get, MPI_Graph_get,
         MPI_Graph_neighbors_count, MPI_Graph_neighbors);
