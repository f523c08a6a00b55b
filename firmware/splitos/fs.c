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

struct prefetch {
  struct action arrival;
  struct block block;
};

static struct pool prefetches;

void fs_create(uint32_t disk) {
  const uint32_t count = LEAST_BUFFER_BYTES / layout.prefetch_bytes;
  cache_create(&buffers[disk], 1, count > LEAST_BUFFERS ? count : LEAST_BUFFERS, layout.prefetch_bytes);
}

static struct weir_command window_read(const struct file* file, uint64_t start, const struct block* block) {
  const uint32_t bytes = (uint32_t)weir_min(file->size - start, (uint64_t)layout.prefetch_bytes);
  return (struct weir_command){.operation = WEIR_READ_DISK,
                               .device = layout.disks[file->disk],
                               .length = (bytes + WEIR_SECTOR_BYTES - 1) / WEIR_SECTOR_BYTES * WEIR_SECTOR_BYTES,
                               .to = place_of(block->data),
                               .sector = (uint32_t)((file->offset + start) / WEIR_SECTOR_BYTES)};
}

static void finish_prefetch(struct action* action, const struct weir_event* event) {
  (void)event;
  struct prefetch* prefetch = OWNER_OF(action, struct prefetch, arrival);
  cache_filled(&prefetch->block);
  cache_release(&prefetch->block, false);
  pool_give(&prefetches, prefetch);
}

static void start_prefetch(const struct file* file, uint64_t start) {
  struct block block;
  if (start >= file->size || !cache_claim(&buffers[file->disk], file->offset + start, &block)) return;
  struct prefetch* prefetch = pool_take(&prefetches, sizeof *prefetch);
  *prefetch = (struct prefetch){.arrival.run = finish_prefetch, .block = block};
  struct weir_command command = window_read(file, start, &block);
  command.signals[0] = signal_for(this_hart(), &prefetch->arrival);
  post(&command);
}

static struct block hold_window(const struct file* file, uint64_t start, bool prefetches_next) {
  const struct block block = cache_hold(&buffers[file->disk], file->offset + start);
  if (block.is_new) {
    struct weir_command command = window_read(file, start, &block);
    command.signals[0] = signal_for(this_hart(), &this_thread()->resume);
    post(&command);
  }
  if (prefetches_next) start_prefetch(file, start + layout.prefetch_bytes);
  if (block.is_new) {
    thread_block();
    cache_filled(&block);
  }
  return block;
}

void fs_read(const struct file* file, uint64_t position, uint32_t length, struct weir_place to) {
  const bool is_data = file->type == WEIR_FILE_REGULAR;
  while (length > 0) {
    const uint32_t within = (uint32_t)(position % layout.prefetch_bytes);
    const uint32_t bytes = weir_min(length, layout.prefetch_bytes - within);
    const struct block block = hold_window(file, position - within, is_data && within == 0);
    move_bytes(to, place_of(block.data + within), bytes);
    position += bytes;
    to.address += bytes;
    length -= bytes;
    cache_release(&block, is_data && (within + bytes == layout.prefetch_bytes || position == file->size));
  }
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
    volumes[disk] = volume;
    atomic_fetch_or(&are_mounted, 1U << disk);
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
      return (struct file){.offset = entry.offset, .size = entry.size, .type = entry.type, .disk = disk};
  }
  return (struct file){0};
}
