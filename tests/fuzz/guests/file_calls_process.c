// Makes random system calls on the names in its arguments, the first of which is a seed, and prints any secret that it
// reads.
#define _GNU_SOURCE  // NOLINT(bugprone-reserved-identifier)
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <weir/abi/linux.h>

#define NUMBER(name, number) number,
#define ONE_OF(...) ((long[]){__VA_ARGS__})[(size_t)rand() % (sizeof(long[]){__VA_ARGS__} / sizeof(long))]

int main(int argc, char** argv) {
  static char buffer[512];
  const int console = fcntl(STDOUT_FILENO, F_DUPFD, 900);
  srand((unsigned)atoi(argv[1]));
  for (int round = 0; round < 400; ++round) {
    const long name = (long)argv[2 + rand() % (argc - 2)], other = (long)argv[2 + rand() % (argc - 2)];
    const long file = 3 + rand() % 5, folder = ONE_OF(AT_FDCWD, AT_FDCWD, file), data = (long)buffer;
    const long flags =
        ONE_OF(O_RDONLY, O_RDWR | O_CREAT, O_WRONLY | O_TRUNC, O_CREAT | O_EXCL, O_DIRECTORY, O_NOFOLLOW);
    if (rand() % 3 == 0) {
      close((int)file);
      syscall(LINUX_openat, folder, name, flags, 0600);
    }
    syscall(ONE_OF(LINUX_FORWARDED_CALLS(NUMBER)), ONE_OF(file, file, folder, name), ONE_OF(name, name, data, 3, -1),
            ONE_OF(flags, folder, data, 0700, 64, -1), ONE_OF(other, other, 0, 64), 0, 0);
    if (pread((int)file, buffer, 16, 0) > 0 && memmem(buffer, 16, "nobody", 6) != NULL) write(console, buffer, 16);
  }
  return 0;
}
