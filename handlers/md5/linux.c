// nic-md5sum, for a host that boots Linux: it loads the MD5 handler onto its NIC, and streams each file through it.
#include <stdio.h>
#include <sys/stat.h>

#include <weir/linux.h>

#include "md5.h"
#include "protocol.h"

static bool print_digest(struct weir_handler handler, const char* name) {
  static char piece[64 << 10];
  struct stat status;
  FILE* file = fopen(name, "rb");
  if (file == NULL || fstat(fileno(file), &status) != 0) return perror(name), false;
  // A stream's length is fixed when it is opened.
  if (!S_ISREG(status.st_mode) || status.st_size > WEIR_MAX_STREAM_BYTES) {
    fprintf(stderr, "%s: not a regular file of at most 1.75 GiB\n", name);
    return fclose(file), false;
  }

  const uint32_t size = (uint32_t)status.st_size;
  const struct md5_args args = {.file_bytes = size, .request_bytes = size, .chains = 1};
  struct weir_call call = {.handler = handler, .stream_length = size, .placement = WEIR_ON_CPU, .cpu = 0};
  weir_invoke(&call, &args, sizeof args);
  bool is_whole = true;
  for (uint32_t at = 0, length = 0; at < size; at += length) {
    length = weir_min(size - at, (uint32_t)sizeof piece);
    is_whole &= fread(piece, length, 1, file) == 1;  // The handler must get all its bytes in any case.
    weir_stream_write(&call, at, piece, length);
  }
  fclose(file);
  uint8_t digest[sizeof(struct md5_digest)];
  weir_receive(weir_self(), 0, digest, sizeof digest);
  if (!is_whole) return fprintf(stderr, "%s: it is shorter than it claims\n", name), false;
  for (size_t i = 0; i < sizeof digest; i++) printf("%02x", digest[i]);
  printf("  %s\n", name);
  return true;
}

int main(int argc, char** argv) {
  if (argc < 2) weir_fail("usage: nic-md5sum FILE...");
  struct weir_handler handler;
  weir_load_handlers("/weir/images/md5_handler.elf");
  if (!weir_find_handler(&handler, weir_self(), "md5_chain")) weir_fail("the image has no handler md5_chain");
  bool is_good = true;
  for (int i = 1; i < argc; i++) is_good &= print_digest(handler, argv[i]);
  return is_good ? 0 : 1;
}
