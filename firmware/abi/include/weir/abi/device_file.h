// The requests of /dev/weir, by which a Linux process uses its host's adapter. One process has it open at a time, and
// others wait in open().
#pragma once

#include <linux/ioctl.h>

#include <weir/abi/adapter.h>

// The most bytes that one request moves. The driver copies them.
#define WEIR_DEVICE_MOST_BYTES (4 << 20)

struct weir_device_facts {
  uint32_t node;
  uint32_t mtu;
  uint32_t runs_handlers;
};

// Both are the process's pointers. The `buffer` inside the work counts for nothing.
struct weir_device_post {
  uint64_t work;
  uint64_t buffer;  // to cancel: the `work` of the receive
};

struct weir_device_collect {
  uint64_t outcomes;    // It returns when it has written more than so many in all, and says here how many that is.
  uint64_t timeout_ns;  // It also returns after that long. UINT64_MAX is for ever.
};

struct weir_device_streams {
  uint32_t reader;
  uint32_t more;
  uint64_t before;  // is filled in: the streams that this node has opened there, without those
};

#define WEIR_DEVICE_FACTS _IOR('w', 1, struct weir_device_facts)
#define WEIR_DEVICE_POST _IOW('w', 2, struct weir_device_post)
// Writes the data and then the outcome of each request that is done.
#define WEIR_DEVICE_COLLECT _IOWR('w', 3, struct weir_device_collect)
#define WEIR_DEVICE_COUNT_STREAMS _IOWR('w', 4, struct weir_device_streams)

// Each shared mmap() of the file gives new memory, of up to WEIR_DEVICE_MOST_BYTES. Only that can be registered.
