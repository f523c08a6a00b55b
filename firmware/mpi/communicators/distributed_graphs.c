// Graphs of which each rank knows only its own edges.
#include <stdlib.h>

#include "topology.h"

static int check_edges(MPI_Comm comm, int count, const int ranks[], const int* weights) {
  REQUIRE(count == 0 || (count > 0 && weights != NULL && weights != MPI_WEIGHTS_EMPTY), MPI_ERR_ARG);
  for (int i = 0; i < count; i++) {
    REQUIRE(ranks[i] >= 0 && ranks[i] < comm->group->size, MPI_ERR_RANK);
    REQUIRE(weights == MPI_UNWEIGHTED || weights[i] >= 0, MPI_ERR_ARG);
  }
  return MPI_SUCCESS;
}

static int make_graph(MPI_Comm comm, int sources, int destinations, const int* weights, MPI_Comm* result) {
  TRY(wmpi_comm_of_first(comm, comm->group->size, result));
  wmpi_attach_topology(*result, MPI_DIST_GRAPH, 0, 0, sources, destinations)->is_weighted = weights != MPI_UNWEIGHTED;
  return MPI_SUCCESS;
}

static void copy_neighbours(struct neighbours to, struct neighbours from) {
  copy_at_most(to.count, to.ranks, from.count, from.ranks);
  if (to.weights != MPI_UNWEIGHTED && from.weights != MPI_UNWEIGHTED)
    copy_at_most(to.count, to.weights, from.count, from.weights);
}

int wmpi_Dist_graph_create_adjacent(MPI_Comm comm, int in, const int sources[], const int* source_weights, int out,
                                    const int destinations[], const int* destination_weights, MPI_Info info,
                                    int reorder, MPI_Comm* result) {
  (void)info, (void)reorder;
  TRY(wmpi_check_intracomm(comm) ?: check_edges(comm, in, sources, source_weights));
  TRY(check_edges(comm, out, destinations, destination_weights) ?: make_graph(comm, in, out, source_weights, result));
  copy_neighbours(wmpi_sources(*result), (struct neighbours){in, (int*)sources, (int*)source_weights});
  copy_neighbours(wmpi_destinations(*result), (struct neighbours){out, (int*)destinations, (int*)destination_weights});
  return MPI_SUCCESS;
}

// An edge, as the rank at one of its ends sees it.
struct end {
  int owner, other, weight, is_outgoing;
};

#define INTS_OF_END ((int)(sizeof(struct end) / sizeof(int)))

static int sum_up(int size, const int counts[], int displacements[]) {
  int total = 0;
  for (int rank = 0; rank < size; total += counts[rank++]) displacements[rank] = total;
  return total;
}

// Sends each end to its owner, and replaces them with those that this rank owns.
static int deliver(MPI_Comm comm, struct end** ends, int* count) {
  const int size = comm->group->size;
  int *sent = wmpi_allocate(4 * size * sizeof(int)), *sent_at = sent + size, *received = sent_at + size,
      *received_at = received + size;
  for (int i = 0; i < *count; i++) sent[(*ends)[i].owner] += INTS_OF_END;
  struct end* sorted = wmpi_allocate_unset(sum_up(size, sent, sent_at) * sizeof(int));
  for (int i = 0; i < *count; i++)
    sorted[sent_at[(*ends)[i].owner] / INTS_OF_END + received[(*ends)[i].owner]++] = (*ends)[i];
  free(*ends);
  int error = wmpi_Alltoall(sent, 1, MPI_INT, received, 1, MPI_INT, comm);
  *count = error != MPI_SUCCESS ? 0 : sum_up(size, received, received_at) / INTS_OF_END;
  *ends = wmpi_allocate(*count * sizeof **ends);
  error = error ?: wmpi_Alltoallv(sorted, sent, sent_at, MPI_INT, *ends, received, received_at, MPI_INT, comm);
  free(sorted);
  free(sent);
  return error;
}

int wmpi_Dist_graph_create(MPI_Comm comm, int count, const int sources[], const int degrees[], const int destinations[],
                           const int* weights, MPI_Info info, int reorder, MPI_Comm* result) {
  (void)info, (void)reorder;
  TRY(wmpi_check_intracomm(comm) ?: check_edges(comm, count, sources, MPI_UNWEIGHTED));
  int edges = 0;
  for (int i = 0; i < count; edges += degrees[i++]) REQUIRE(degrees[i] >= 0, MPI_ERR_ARG);
  TRY(check_edges(comm, edges, destinations, weights));
  int end_count = 0, counts[2] = {0, 0};
  struct end* ends = wmpi_allocate(2 * edges * sizeof *ends);
  for (int i = 0, edge = 0; i < count; i++) {
    for (const int last = edge + degrees[i]; edge < last; edge++) {
      const int weight = weights != MPI_UNWEIGHTED ? weights[edge] : 0;
      ends[end_count++] = (struct end){sources[i], destinations[edge], weight, true};
      ends[end_count++] = (struct end){destinations[edge], sources[i], weight, false};
    }
  }
  int error = deliver(comm, &ends, &end_count);
  for (int i = 0; i < end_count; i++) counts[ends[i].is_outgoing]++;
  error = error ?: make_graph(comm, counts[false], counts[true], weights, result);
  for (int i = end_count - 1; i >= 0 && error == MPI_SUCCESS; i--) {
    const struct neighbours side = ends[i].is_outgoing ? wmpi_destinations(*result) : wmpi_sources(*result);
    const int place = --counts[ends[i].is_outgoing];
    side.ranks[place] = ends[i].other;
    side.weights[place] = ends[i].weight;
  }
  free(ends);
  return error;
}

int wmpi_Dist_graph_neighbors_count(MPI_Comm comm, int* in, int* out, int* is_weighted) {
  TRY(check_topology(comm, MPI_DIST_GRAPH));
  *in = comm->topology->source_count;
  *out = comm->topology->destination_count;
  *is_weighted = comm->topology->is_weighted;
  return MPI_SUCCESS;
}

int wmpi_Dist_graph_neighbors(MPI_Comm comm, int in, int sources[], int* source_weights, int out, int destinations[],
                              int* destination_weights) {
  TRY(check_topology(comm, MPI_DIST_GRAPH));
  if (!comm->topology->is_weighted) source_weights = destination_weights = MPI_UNWEIGHTED;
  copy_neighbours((struct neighbours){in, sources, source_weights}, wmpi_sources(comm));
  copy_neighbours((struct neighbours){out, destinations, destination_weights}, wmpi_destinations(comm));
  return MPI_SUCCESS;
}
