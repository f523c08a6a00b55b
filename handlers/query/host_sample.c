// The sample for trials is a file of its own, so that a trial reads it just as the real run reads the input.
#include <stdlib.h>

#include "host_query.h"

// More slices would follow the input more closely, but each cuts the windows at its ends.
enum { kSlices = 32, kPieceBytes = 256 << 10 };

struct weir_file sample_of(const struct flow* flow, uint32_t count) {
  const uint64_t record_bytes = flow->query->format.bytes;
  const uint64_t records = flow->bytes / record_bytes;
  if (count >= records) return *flow->tuples;

  struct weir_file sample;
  char* piece = malloc(kPieceBytes);
  if (piece == NULL || !weir_create(&sample, flow->tuples->node, "placement.sample"))
    weir_fail("query: there is no room for the sample");
  for (uint64_t slice = 0; slice < kSlices; slice++) {
    // Half of the records that its share leaves out come before a slice, which is so in the middle of that share.
    const uint64_t skipped_bytes = (records - count) * (2 * slice + 1) / kSlices / 2 * record_bytes;
    const uint64_t end = count * (slice + 1) / kSlices * record_bytes;
    for (uint64_t at = count * slice / kSlices * record_bytes; at < end; at += kPieceBytes) {
      const uint32_t bytes = (uint32_t)weir_min(end - at, (uint64_t)kPieceBytes);
      weir_read(flow->tuples, skipped_bytes + at, piece, bytes);
      weir_write(&sample, at, piece, bytes);
    }
  }
  weir_sync(&sample);
  free(piece);
  sample.size = count * record_bytes;
  return sample;
}
