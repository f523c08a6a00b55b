// Cartesian and graph topologies.
#include "checks.h"

static void check_dims(void) {
  int cube[3] = {0}, fixed[3] = {0, 3, 0}, prime[2] = {0};
  MPI_Dims_create(10368, 3, cube);
  MPI_Dims_create(72, 3, fixed);
  MPI_Dims_create(7, 2, prime);
  CHECK(cube[0] == 24 && cube[1] == 24 && cube[2] == 18);
  CHECK(fixed[0] == 6 && fixed[1] == 3 && fixed[2] == 4 && prime[0] == 7 && prime[1] == 1);
}

// Rows that wrap around, of which there are two if the ranks suffice.
static void check_grid(void) {
  const int rows = size > 1 ? 2 : 1, columns = size / rows, row = rank / columns, column = rank % columns;
  MPI_Comm grid, copy, line;
  MPI_Cart_create(WORLD, 2, (int[]){rows, columns}, (int[]){false, true}, false, &grid);
  CHECK((grid == MPI_COMM_NULL) == (rank >= rows * columns));
  if (grid == MPI_COMM_NULL) return;
  MPI_Comm_dup(grid, &copy);
  int kind = 0, dims[2], periods[2], coords[2], before = 0, after = 0;
  MPI_Topo_test(copy, &kind);
  MPI_Cart_get(copy, 2, dims, periods, coords);
  CHECK(kind == MPI_CART && dims[1] == columns && !periods[0] && periods[1] && coords[0] == row && coords[1] == column);
  MPI_Cart_shift(grid, 0, 1, &before, &after);
  CHECK(before == (row == 0 ? MPI_PROC_NULL : column) && after == (row == rows - 1 ? MPI_PROC_NULL : rank + columns));
  MPI_Cart_shift(grid, 1, -1, &before, &after);
  CHECK(before == row * columns + (column + 1) % columns);
  MPI_Cart_rank(grid, (int[]){row, column - 1}, &before);
  CHECK(before == after);
  MPI_Cart_sub(grid, (int[]){true, false}, &line);
  int sum = 0, count = 0;
  MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, line);
  MPI_Cartdim_get(line, &count);
  CHECK(count == 1 && sum == (rows == 1 ? column : 2 * column + columns));
  MPI_Comm_free(&line);
  MPI_Comm_free(&copy);
  MPI_Comm_free(&grid);
}

static void check_ring(void) {
  int index[size], edges[2 * size], neighbours[2], count = 0, nodes = 0;
  for (int r = 0; r < size; r++) {
    index[r] = 2 * r + 2;
    edges[2 * r] = (r + size - 1) % size;
    edges[2 * r + 1] = (r + 1) % size;
  }
  MPI_Comm ring;
  MPI_Graph_create(WORLD, size, index, edges, false, &ring);
  MPI_Graph_neighbors_count(ring, rank, &count);
  MPI_Graph_neighbors(ring, rank, 2, neighbours);
  CHECK(count == 2 && neighbours[0] == left && neighbours[1] == right);
  MPI_Graphdims_get(ring, &nodes, &count);
  memset(edges, -1, sizeof edges);
  MPI_Graph_get(ring, nodes, count, index, edges);
  CHECK(nodes == size && count == 2 * size && edges[2 * rank + 1] == right);
  MPI_Comm_free(&ring);
}

void check_topologies(void) {
  check_dims();
  check_grid();
  if (size > 2) check_ring();
}
