// Cartesian topologies.
#include <limits.h>
#include <string.h>

#include "topology.h"

struct factoring {
  const int* divisors;  // of the whole, rising
  int divisor_count, count;
  int *trial, *best;  // both fall
  int spread;         // of the best, from its first factor to its last
};

// Of two that are as even, the one whose small factors are greater wins, as in MPICH.
static bool is_better(const struct factoring* search, int spread) {
  if (spread != search->spread) return spread < search->spread;
  int i = search->count - 1;
  while (i > 0 && search->trial[i] == search->best[i]) i--;
  return search->trial[i] > search->best[i];
}

// Tries the ways to write `nodes` as the factors from `next` on.
static void factorize(struct factoring* search, int nodes, int next) {
  if (next == search->count) {
    const int spread = search->trial[0] - search->trial[next - 1];
    if (nodes != 1 || !is_better(search, spread)) return;
    search->spread = spread;
    memcpy(search->best, search->trial, next * sizeof(int));
    return;
  }
  for (const int* factor = search->divisors; factor < search->divisors + search->divisor_count; factor++) {
    if (*factor > (next == 0 ? nodes : search->trial[next - 1])) break;
    long reach = 1;
    for (int i = next; i < search->count && reach < nodes; i++) reach *= *factor;
    if (reach < nodes || nodes % *factor != 0) continue;
    search->trial[next] = *factor;
    if (search->trial[0] - *factor <= search->spread) factorize(search, nodes / *factor, next + 1);
  }
}

int wmpi_Dims_create(int nodes, int count, int dims[]) {
  enum { MOST_DIVISORS = 1600, MOST_FACTORS = 31 };  // that an int has
  REQUIRE(nodes > 0 && count >= 0, MPI_ERR_DIMS);
  int open = 0, divisors[MOST_DIVISORS], found = 0, trial[MOST_FACTORS], best[MOST_FACTORS] = {0};
  for (int i = 0; i < count; i++) {
    REQUIRE(dims[i] == 0 || (dims[i] > 0 && nodes % dims[i] == 0), MPI_ERR_DIMS);
    open += dims[i] == 0;
    nodes /= dims[i] ?: 1;
  }
  if (open == 0) return nodes == 1 ? MPI_SUCCESS : MPI_ERR_DIMS;
  for (int divisor = 1; divisor <= nodes / divisor; divisor++) {
    if (nodes % divisor == 0) divisors[found++] = divisor;
  }
  for (int i = found - 1; i >= 0; i--) {
    if (nodes / divisors[i] != divisors[i]) divisors[found++] = nodes / divisors[i];
  }
  open = weir_min(open, (int)MOST_FACTORS);
  factorize(&(struct factoring){divisors, found, open, trial, best, INT_MAX}, nodes, 0);
  for (int i = 0, next = 0; i < count; i++) dims[i] = dims[i] ?: next < open ? best[next++] : 1;
  return MPI_SUCCESS;
}

// Gives MPI_PROC_NULL beyond an edge.
static int wrapped(const struct wmpi_topology* cart, int dimension, long coordinate) {
  const int size = cart->values[dimension];
  const int inside = (int)((coordinate % size + size) % size);
  return inside == coordinate || cart->values[cart->size + dimension] ? inside : MPI_PROC_NULL;
}

static int neighbour(MPI_Comm comm, int dimension, long distance) {
  const struct wmpi_topology* cart = comm->topology;
  int step = 1;
  for (int i = dimension + 1; i < cart->size; i++) step *= cart->values[i];
  const int here = comm->group->rank / step % cart->values[dimension],
            there = wrapped(cart, dimension, here + distance);
  return there == MPI_PROC_NULL ? there : comm->group->rank + (there - here) * step;
}

static void attach(MPI_Comm comm, int count, const int dims[], const int periods[]) {
  struct wmpi_topology* cart = wmpi_attach_topology(comm, MPI_CART, count, 2 * count, 2 * count, 2 * count);
  for (int i = 0; i < count; i++) {
    cart->values[i] = dims[i];
    cart->values[count + i] = periods[i] != 0;
  }
  for (int i = 0; i < 2 * count; i++)
    wmpi_sources(comm).ranks[i] = wmpi_destinations(comm).ranks[i] = neighbour(comm, i / 2, i % 2 == 0 ? -1 : 1);
}

int wmpi_Cart_map(MPI_Comm comm, int count, const int dims[], const int periods[], int* rank) {
  (void)periods;
  TRY(wmpi_check_intracomm(comm));
  REQUIRE(count >= 0, MPI_ERR_DIMS);
  long nodes = 1;
  for (int i = 0; i < count; i++) {
    nodes *= dims[i];
    REQUIRE(nodes > 0 && nodes <= comm->group->size, MPI_ERR_DIMS);
  }
  *rank = comm->group->rank < nodes ? comm->group->rank : MPI_UNDEFINED;
  return MPI_SUCCESS;
}

int wmpi_Cart_create(MPI_Comm comm, int count, const int dims[], const int periods[], int reorder, MPI_Comm* result) {
  (void)reorder;
  TRY(wmpi_Cart_map(comm, count, dims, periods, &(int){0}));
  int nodes = 1;
  for (int i = 0; i < count; i++) nodes *= dims[i];
  TRY(wmpi_comm_of_first(comm, nodes, result));
  if (*result != MPI_COMM_NULL) attach(*result, count, dims, periods);
  return MPI_SUCCESS;
}

int wmpi_Cartdim_get(MPI_Comm comm, int* count) {
  TRY(check_topology(comm, MPI_CART));
  *count = comm->topology->size;
  return MPI_SUCCESS;
}

int wmpi_Cart_coords(MPI_Comm comm, int rank, int room, int coords[]) {
  TRY(check_topology(comm, MPI_CART));
  REQUIRE(rank >= 0 && rank < comm->group->size, MPI_ERR_RANK);
  REQUIRE(room >= comm->topology->size, MPI_ERR_ARG);
  for (int i = comm->topology->size - 1; i >= 0; i--) {
    coords[i] = rank % comm->topology->values[i];
    rank /= comm->topology->values[i];
  }
  return MPI_SUCCESS;
}

int wmpi_Cart_get(MPI_Comm comm, int room, int dims[], int periods[], int coords[]) {
  TRY(check_topology(comm, MPI_CART));
  const struct wmpi_topology* cart = comm->topology;
  copy_at_most(room, dims, cart->size, cart->values);
  copy_at_most(room, periods, cart->size, cart->values + cart->size);
  return wmpi_Cart_coords(comm, comm->group->rank, room, coords);
}

int wmpi_Cart_rank(MPI_Comm comm, const int coords[], int* rank) {
  TRY(check_topology(comm, MPI_CART));
  *rank = 0;
  for (int i = 0; i < comm->topology->size; i++) {
    const int coordinate = wrapped(comm->topology, i, coords[i]);
    REQUIRE(coordinate != MPI_PROC_NULL, MPI_ERR_ARG);
    *rank = *rank * comm->topology->values[i] + coordinate;
  }
  return MPI_SUCCESS;
}

int wmpi_Cart_shift(MPI_Comm comm, int dimension, int distance, int* source, int* destination) {
  TRY(check_topology(comm, MPI_CART));
  REQUIRE(dimension >= 0 && dimension < comm->topology->size, MPI_ERR_DIMS);
  *source = neighbour(comm, dimension, -(long)distance);
  *destination = neighbour(comm, dimension, distance);
  return MPI_SUCCESS;
}

int wmpi_Cart_sub(MPI_Comm comm, const int keeps[], MPI_Comm* result) {
  TRY(check_topology(comm, MPI_CART));
  const int size = comm->topology->size;
  int dims[size + 1], periods[size + 1], coords[size + 1], kept = 0, colour = 0;
  memset(coords, 0, sizeof coords);
  wmpi_Cart_get(comm, size, dims, periods, coords);
  for (int i = 0; i < size; i++) {
    if (keeps[i]) {
      dims[kept] = dims[i];
      periods[kept++] = periods[i];
    } else {
      colour = colour * dims[i] + coords[i];
    }
  }
  TRY(wmpi_Comm_split(comm, colour, comm->group->rank, result));
  attach(*result, kept, dims, periods);
  return MPI_SUCCESS;
}
