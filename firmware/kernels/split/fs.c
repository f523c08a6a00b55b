// A file is read in windows of layout.prefetch_bytes, each one command to the disk. Starting on a window prefetches the
// next, and finishing one frees its buffer: keeping data is left to the server. The index stays for as long as it is
// used.
#include "fs.h"

#include <string.h>

#include "cache.h"
#include "memory.h"

// For each disk.
#define LEAST_BUFFERS 16
#define LEAST_BUFFER_BYTES (2 << 20)

static struct cache buffers[MAX_DEVICES];

struct window_read {
  struct action arrival;
  struct block block;
  struct thread* reader;  // null for a prefetch
  uint32_t bytes;
  bool is_whole;
};

static struct pool prefetches;

void fs_create(uint32_t disk) {
  const uint32_t count = LEAST_BUFFER_BYTES / layout.prefetch_bytes;
  cache_create(&buffers[disk], 1, count > LEAST_BUFFERS ? count : LEAST_BUFFERS, layout.prefetch_bytes);
}

static void finish_read(struct action* action, const struct weir_event* event) {
  struct window_read* read = OWNER_OF(action, struct window_read, arrival);
  read->is_whole = event->length == read->bytes;
  if (read->reader) {
    thread_resume(read->reader);
    return;
  }
  if (read->is_whole) {
    cache_filled(&read->block);
    cache_release(&read->block, false);
  } else {
    cache_abandon(&read->block);
  }
  pool_give(&prefetches, read);
}

static void start_read(struct window_read* read, const struct file* file, uint64_t start) {
  const uint32_t bytes = (uint32_t)weir_min(file->size - start, (uint64_t)layout.prefetch_bytes);
  read->arrival.run = finish_read;
  read->bytes = (bytes + WEIR_SECTOR_BYTES - 1) / WEIR_SECTOR_BYTES * WEIR_SECTOR_BYTES;
  post(&(struct weir_command){.operation = WEIR_READ_DISK,
                              .device = layout.disks[file->disk],
                              .length = read->bytes,
                              .to = place_of(read->block.data),
                              .sector = (uint32_t)((file->offset + start) / WEIR_SECTOR_BYTES),
                              .signals = {signal_for(this_hart(), &read->arrival)}});
}

static void start_prefetch(const struct file* file, uint64_t start) {
  struct block block;
  if (start >= file->size || !cache_claim(&buffers[file->disk], file->offset + start, &block)) return;
  struct window_read* read = pool_take(&prefetches, sizeof *read);
  *read = (struct window_read){.block = block};
  start_read(read, file, start);
}

// A window of the index may take in bad sectors, but only of the files that follow it.
static bool hold_window(const struct file* file, uint64_t start, bool prefetches_next, struct block* block) {
  *block = cache_hold(&buffers[file->disk], file->offset + start);
  struct window_read read = {.block = *block, .reader = this_thread()};
  if (block->is_new) start_read(&read, file, start);
  if (prefetches_next) start_prefetch(file, start + layout.prefetch_bytes);
  if (!block->is_new) return true;
  thread_block();
  if (!read.is_whole && file->type == WEIR_FILE_REGULAR) {
    cache_abandon(block);
    return false;
  }
  cache_filled(block);
  return true;
}

bool fs_read(const struct file* file, uint64_t position, uint32_t length, struct weir_place to) {
  const bool is_data = file->type == WEIR_FILE_REGULAR;
  while (length > 0) {
    const uint32_t within = (uint32_t)(position % layout.prefetch_bytes);
    const uint32_t bytes = weir_min(length, layout.prefetch_bytes - within);
    struct block block;
    if (!hold_window(file, position - within, is_data && within == 0, &block)) return false;
    move_bytes(to, place_of(block.data + within), bytes);
    position += bytes;
    to.address += bytes;
    length -= bytes;
    cache_release(&block, is_data && (within + bytes == layout.prefetch_bytes || position == file->size));
  }
  return true;
}

// The index is read as a file that starts the disk. Its size is not known before its first bytes are, so its windows
// are always whole, and their keys would be those of the files that they overlap if they did not have a bit of their
// own.
static void read_index(uint32_t disk, uint64_t position, uint32_t length, void* to) {
  const uint64_t beyond_any_sector = (uint64_t)1 << 63;
  const struct file index = {.offset = beyond_any_sector, .size = UINT64_MAX, .disk = disk};
  fs_read(&index, position, length, place_of(to));
}

static bool index_has_text(uint32_t disk, uint64_t position, const char* text, uint32_t length) {
  char part[256];
  for (uint32_t done = 0; done < length; done += sizeof part) {
    const uint32_t bytes = weir_min(length - done, (uint32_t)sizeof part);
    read_index(disk, position + done, bytes, part);
    if (memcmp(part, text + done, bytes) != 0) return false;
  }
  return true;
}

static const struct weir_volume* mounted(uint32_t disk) {
  static struct weir_volume volumes[MAX_DEVICES];
  static atomic_uint are_mounted;
  if (!(atomic_load_explicit(&are_mounted, memory_order_acquire) >> disk & 1)) {
    struct weir_volume volume;
    read_index(disk, 0, sizeof volume, &volume);
    if (volume.magic != WEIR_VOLUME_MAGIC || volume.disk != disk || volume.disk_count != layout.disk_count ||
        volume.bucket_count == 0)
      weir_fail("a disk does not hold its part of the file system");
    // Another hart may have mounted it meanwhile.
    static atomic_uint mounting;
    lock(&mounting);
    if (!(atomic_load(&are_mounted) >> disk & 1)) volumes[disk] = volume;
    atomic_fetch_or(&are_mounted, 1U << disk);
    unlock(&mounting);
  }
  return &volumes[disk];
}

struct file fs_find(uint32_t disk, const char* path, uint32_t path_bytes) {
  const struct weir_volume* volume = mounted(disk);
  const uint32_t hash = weir_volume_hash(path, path_bytes);
  const uint32_t bucket = weir_volume_bucket(hash, volume->disk_count, volume->bucket_count);
  uint32_t bounds[2];
  read_index(disk, volume->buckets_at + bucket * sizeof bounds[0], sizeof bounds, bounds);
  struct weir_volume_entry entry;
  for (uint64_t at = bounds[0]; at < bounds[1]; at += weir_volume_entry_bytes(entry.path_bytes)) {
    read_index(disk, volume->entries_at + at, sizeof entry, &entry);
    if (entry.hash == hash && entry.path_bytes == path_bytes &&
        index_has_text(disk, volume->entries_at + at + sizeof entry, path, path_bytes))
      return (struct file){
          (uint64_t)entry.sector * WEIR_SECTOR_BYTES, entry.size, entry.modified, entry.version, entry.type, disk};
  }
  return (struct file){0};
}
