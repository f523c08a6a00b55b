// Buffers that have a part for each rank, and batches of messages.
#include "../collectives.h"

static MPI_Aint start_of(const struct layout* layout, int rank) {
  if (layout->displacements != NULL) return layout->displacements[rank];
  return layout->divisor != 0 ? rank * layout->each.count / layout->divisor : rank * layout->each.count;
}

struct span wmpi_parts(const struct layout* layout, int first, int end) {
  const MPI_Aint start = start_of(layout, first);
  const MPI_Aint limit =
      layout->counts != NULL ? start_of(layout, end - 1) + layout->counts[end - 1] : start_of(layout, end);
  return span_of(layout->each.base + start * wmpi_extent(layout->each.type), limit - start, layout->each.type);
}

struct span wmpi_part(const struct layout* layout, int rank) {
  return layout->parts != NULL ? layout->parts[rank]
         : layout->is_shared   ? layout->each
                               : wmpi_parts(layout, rank, rank + 1);
}

int wmpi_use_layout(const struct layout* layout, int parts) {
  for (int rank = 0; layout->parts != NULL && rank < parts; rank++) TRY(use_span(layout->parts[rank]));
  if (layout->parts != NULL || parts == 0) return MPI_SUCCESS;
  TRY(use_span(layout->each));
  for (int rank = 0; layout->counts != NULL && rank < parts; rank++) {
    REQUIRE(layout->each.base != MPI_IN_PLACE || layout->counts[rank] == 0, MPI_ERR_BUFFER);
    TRY(wmpi_check_span(wmpi_part(layout, rank)));
  }
  return MPI_SUCCESS;
}

struct span* wmpi_typed_parts(int count, const void* base, const int counts[], const int offsets[],
                              const MPI_Aint wide_offsets[], const MPI_Datatype types[]) {
  struct span* parts = wmpi_allocate_unset(count * sizeof *parts);
  for (int i = 0; i < count; i++) {
    parts[i] = counts[i] == 0 ? raw_span(NULL, 0)
                              : span_of((char*)base + (offsets ? offsets[i] : wide_offsets[i]), counts[i], types[i]);
  }
  return parts;
}

static void finish_slot(struct batch* batch, MPI_Request* slot) {
  if (*slot != NULL) batch->error = wmpi_finish(*slot, MPI_STATUS_IGNORE) ?: batch->error;
  *slot = NULL;
}

void wmpi_add_to_batch(struct batch* batch, unsigned width, enum mode mode, struct span span,
                       struct envelope envelope) {
  MPI_Request* slot = &batch->requests[batch->started++ % width];
  finish_slot(batch, slot);
  *slot = wmpi_begin(mode, span, envelope);
}

int wmpi_finish_batch(struct batch* batch) {
  for (unsigned i = 0; i < batch->started && i < BATCH; i++) finish_slot(batch, &batch->requests[i]);
  return batch->error;
}
