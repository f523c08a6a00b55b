// Tar's host program. It archives a folder on one storage node to a file on another.
#include "archiver.h"

const struct weir_listing_entry* next_entry(struct archiver* archiver) {
  if (archiver->listing == archiver->listing_end) return NULL;
  const struct weir_listing_entry* entry = (const struct weir_listing_entry*)archiver->listing;
  const size_t text_bytes = (size_t)entry->path_bytes + entry->target_bytes;
  archiver->listing += sizeof *entry + text_bytes + -text_bytes % WEIR_LISTING_ALIGNMENT;
  archiver->files++;
  return entry;
}

int main(int argc, char** argv) {
  (void)argc;
  struct archiver archiver = {.job = job_from(argv)};
  const struct job* job = &archiver.job;
  const weir_node source = weir_node_named(job_text(job, "storage"));
  const struct weir_file listing = job_open(source, "input.listing");
  archiver.contents = job_open(source, "input.contents");
  if (!weir_create(&archiver.archive, weir_node_named(job_text(job, "remote")), "archive.tar"))
    weir_fail("tar: cannot create the archive");
  if (job->active) archiver.handler = job_handler(weir_node_named(job_text(job, "switch")), "tar");
  char* entries = job_allocate(listing.size);
  archiver.listing = entries;
  archiver.listing_end = entries + listing.size;

  weir_measure_begin();
  weir_read(&listing, 0, entries, (uint32_t)listing.size);
  (job->active ? archive_on_switch : archive_on_host)(&archiver);
  weir_measure_end();
  weir_metric("files", archiver.files);
  return 0;
}
