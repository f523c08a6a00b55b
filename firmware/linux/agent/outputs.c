// Gives the simulator what is in /out.
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent.h"

static const char kFolder[] = "/out";

static bool complain(const char* path) {
  char line[2 * PATH_MAX];
  snprintf(line, sizeof line, "cannot copy %s to the output folder: %s\n", path, strerror(errno));
  weir_service_with(WEIR_SERVICE_PRINT, STDERR_FILENO, line, strlen(line));
  return false;
}

static bool hand_over_file(const char* path) {
  static char bytes[64 << 10];
  const int file = open(path, O_RDONLY);
  if (file < 0) return complain(path);
  const char* name = path + sizeof kFolder;
  weir_service_with(WEIR_SERVICE_FILE, 0, name, strlen(name));
  ssize_t count = 0;
  while ((count = read(file, bytes, sizeof bytes)) > 0) weir_service_with(WEIR_SERVICE_FILE_DATA, 0, bytes, count);
  const bool is_whole = count == 0 || complain(path);
  close(file);
  return is_whole;
}

// Links are followed, as their targets end with this host. The kernel stops a circle of them.
static bool hand_over(char* path) {
  struct stat status;
  if (stat(path, &status) != 0) return errno == ENOENT || complain(path);
  if (!S_ISDIR(status.st_mode)) return !S_ISREG(status.st_mode) || hand_over_file(path);
  struct dirent** entries = NULL;
  const int count = scandir(path, &entries, NULL, alphasort);
  bool is_whole = count >= 0 || complain(path);
  const size_t end = strlen(path);
  for (int i = 0; i < count; free(entries[i++])) {
    const char* name = entries[i]->d_name;
    if (!is_whole || strcmp(name, ".") == 0 || strcmp(name, "..") == 0) continue;
    snprintf(path + end, NAME_MAX + 2, "/%s", name);
    is_whole = hand_over(path);
  }
  free(entries);
  return is_whole;
}

bool hand_over_outputs(void) {
  // stat() refuses a path before it can fill this.
  static char path[PATH_MAX + NAME_MAX + 2];
  struct stat status;
  return stat(kFolder, &status) != 0 || !S_ISDIR(status.st_mode) || hand_over(strcpy(path, kFolder));
}
