// The file system of one disk. It runs on that disk's controller or on the host, and its calls block the thread.
#pragma once

#include "protocol.h"

void fs_create(uint32_t disk);

struct file fs_find(uint32_t disk, const char* path, uint32_t path_bytes);

// The bytes must lie within the file. They may go to any node. False if the disk cannot read them.
bool fs_read(const struct file* file, uint64_t position, uint32_t length, struct weir_place to);

// ---- The same from anywhere: these call the file system if it is on this node, and its controller if not.

struct file file_find(const char* path, uint32_t path_bytes);
bool file_read(const struct file* file, uint64_t position, uint32_t length, void* to);
