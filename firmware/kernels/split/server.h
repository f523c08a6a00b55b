// A server of static files, which is the web server with a cache and the video server without.
#pragma once

#include "socket.h"

// On a thread, once the file system is ready.
void server_start(uint64_t cache_bytes);

// ---- Where its files come from

void content_create(uint64_t cache_bytes);

struct content {
  struct file file;
  bool is_worth_caching;
};

struct content content_find(const char* path, uint32_t path_bytes);

// Sends the text, and then bytes of the file from `position` towards `end`, and advances `position`. If the disk cannot
// read them, nothing is sent and the result is false.
bool content_send(struct socket* socket, const char* text, uint32_t text_bytes, const struct content* content,
                  uint64_t* position, uint64_t end);

// A buffer of PIECE_BYTES, for as long as a step lasts.
char* piece_take(void);
void piece_give(char* piece);
