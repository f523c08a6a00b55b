// The web server's caches, of names and of blocks, and the ways past them.
#include <string.h>

#include "cache.h"
#include "fs.h"
#include "memory.h"
#include "server.h"

#define WAYS 7           // a set then takes two lines
#define LARGEST_SHARE 8  // a file of more than this part of the cache would only flush it
#define NAME_BYTES 224   // longer paths are looked up each time

struct name {
  struct file file;
  char path[NAME_BYTES];
};

static struct cache names, blocks;
static uint64_t largest_cached_file;
static struct pool pieces;

char* piece_take(void) { return pool_take(&pieces, PIECE_BYTES); }

void piece_give(char* piece) { pool_give(&pieces, piece); }

void content_create(uint64_t cache_bytes) {
  const uint64_t block_count = cache_bytes / PIECE_BYTES;
  if (block_count == 0) return;
  const uint32_t ways = (uint32_t)weir_min(block_count, (uint64_t)WAYS);
  const uint32_t sets = (uint32_t)(block_count / ways);
  cache_create(&blocks, sets, ways, PIECE_BYTES);
  cache_create(&names, sets, ways, sizeof(struct name));
  largest_cached_file = block_count >= LARGEST_SHARE ? cache_bytes / LARGEST_SHARE : PIECE_BYTES;
}

// Returns whether the name was in the cache.
static bool find_through_cache(const char* path, uint32_t path_bytes, struct file* file) {
  const struct block block = cache_hold(&names, (uint64_t)path_bytes << 32 | weir_volume_hash(path, path_bytes));
  struct name* name = (struct name*)block.data;
  if (block.is_new) {
    name->file = file_find(path, path_bytes);
    memcpy(name->path, path, weir_min(path_bytes, (uint32_t)NAME_BYTES));
    cache_filled(&block);
  }
  const bool is_same = block.is_new || (path_bytes <= NAME_BYTES && memcmp(name->path, path, path_bytes) == 0);
  *file = name->file;
  cache_release(&block, false);
  if (!is_same) *file = file_find(path, path_bytes);
  return !block.is_new;
}

// What goes straight from disk to interface leaves nothing in the cache. So in direct mode a file comes through the
// host when it is asked for a second time.
struct content content_find(const char* path, uint32_t path_bytes) {
  if (largest_cached_file == 0) return (struct content){.file = file_find(path, path_bytes)};
  struct content content;
  const bool was_known = find_through_cache(path, path_bytes, &content.file);
  content.is_worth_caching = content.file.size <= largest_cached_file && (was_known || layout.mode != MODE_DIRECT);
  return content;
}

static bool send_through_cache(struct socket* socket, const char* text, uint32_t text_bytes, const struct file* file,
                               uint64_t position, uint32_t length) {
  const uint64_t start = position - position % PIECE_BYTES;
  const struct block block = cache_hold(&blocks, (file->offset + start) / WEIR_SECTOR_BYTES * MAX_DEVICES + file->disk);
  if (block.is_new) {
    if (!file_read(file, start, (uint32_t)weir_min(file->size - start, (uint64_t)PIECE_BYTES), block.data)) {
      cache_abandon(&block);
      return false;
    }
    cache_filled(&block);
  }
  socket_send(socket, text, text_bytes, block.data + (position - start), length);
  cache_release(&block, false);
  return true;
}

bool content_send(struct socket* socket, const char* text, uint32_t text_bytes, const struct content* content,
                  uint64_t* position, uint64_t end) {
  const uint32_t length = (uint32_t)weir_min(end - *position, PIECE_BYTES - *position % PIECE_BYTES);
  bool is_sent = true;
  if (length == 0) {
    socket_send(socket, text, text_bytes, NULL, 0);
  } else if (content->is_worth_caching) {
    is_sent = send_through_cache(socket, text, text_bytes, &content->file, *position, length);
  } else if (layout.mode == MODE_DIRECT) {
    is_sent = socket_send_file(socket, text, text_bytes, &content->file, *position, length);
  } else {
    char* piece = piece_take();
    is_sent = file_read(&content->file, *position, length, piece);
    if (is_sent) socket_send(socket, text, text_bytes, piece, length);
    piece_give(piece);
  }
  *position += length;
  return is_sent;
}
