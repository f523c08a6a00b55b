// Uses folders, descriptors and mapped files. It starts in a folder that has only `input`.
#define _GNU_SOURCE  // NOLINT(bugprone-reserved-identifier)
#include <dirent.h>
#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "show.h"

static void folders(void) {
  struct stat status;
  SHOW(mkdir("a", 0777) + mkdir("a/b/", 0777));
  SHOW(mkdir("a", 0777));
  SHOW(mkdir(".", 0777));
  SHOW(mkdir("x/y", 0777));
  for (int i = 0; i < 1500; i++) {
    char name[64];
    snprintf(name, sizeof name, "a/b/a-rather-long-name-%d", i);
    close(creat(name, 0600));
  }
  struct dirent** entries = NULL;
  SHOW(scandir("a/b", &entries, NULL, alphasort));
  printf("%s %d %d\n", entries[1501]->d_name, entries[1501]->d_type == DT_REG, entries[0]->d_type == DT_DIR);
  glob_t found;
  SHOW(glob("*/b/*-14?", 0, NULL, &found) ?: found.gl_pathc);
  for (int i = 2; i < 1502; i++) unlinkat(open("a/b", O_RDONLY | O_DIRECTORY), entries[i]->d_name, 0), close(3);
  SHOW(rmdir("a"));
  SHOW(unlink("a"));
  SHOW(rmdir("input"));
  SHOW(open("input", O_RDONLY | O_DIRECTORY));
  SHOW(open("a", O_WRONLY));

  char* home = getcwd(NULL, 0);
  SHOW(chdir("a/b"));
  SHOW(stat("../../input", &status) ?: status.st_size);
  char* whole = realpath("../../input", NULL);
  SHOW(strncmp(whole, home, strlen(home)) == 0 && strcmp(whole + strlen(home), "/input") == 0);
  SHOW(access(whole, R_OK));
  SHOW(close(creat("inner", 0640)) ?: stat("inner", &status) ?: status.st_mode & 0777);
  SHOW(chmod("inner", 0700) ?: access("inner", X_OK));
  SHOW(chdir("inner"));
  SHOW(chdir(home) ?: rename("a/b/inner", "outer") ?: rmdir("a/b") ?: rmdir("a"));
  free(home);
  free(whole);
}

static void descriptors(void) {
  char first[4] = "", second[32] = "";
  const int file = open("data", O_RDWR | O_CREAT, 0666);
  SHOW(writev(file, (struct iovec[]){{"one ", 4}, {NULL, 0}, {"two three", 9}}, 3));
  SHOW(dup2(file, 40));
  SHOW(lseek(40, 1, SEEK_SET));
  SHOW(readv(file, (struct iovec[]){{first, 3}, {second, 31}}, 2));
  printf("%s|%s\n", first, second);
  SHOW(fcntl(file, F_SETFL, O_APPEND) ?: pread(file, first, 3, 100));
  SHOW(lseek(file, 0, SEEK_SET) ?: write(file, "!", 1));
  SHOW(fcntl(file, F_GETFL) & (O_ACCMODE | O_APPEND));
  SHOW(read(file, (void*)(long)file, 1));
  SHOW(write(41, "x", 1));
  SHOW(isatty(file));
  SHOW(flock(file, LOCK_EX) ?: flock(open("data", O_RDONLY), LOCK_SH | LOCK_NB));
  SHOW(fsync(file) ?: truncate("data", 20));
  SHOW(write(open("/dev/full", O_WRONLY), "x", 1));

  char name[] = "/tmp/weir-test-XXXXXX";
  SHOW(write(mkstemp(name), "kept", 4));
  SHOW(read(open(name, O_RDONLY), second, sizeof second));
  SHOW(unlink(name) ?: access(name, F_OK));

  fflush(stdout);
  const int console = dup(STDOUT_FILENO);
  dup2(creat("redirected", 0666), STDOUT_FILENO);
  puts("elsewhere");
  fflush(stdout);
  dup2(console, STDOUT_FILENO);
}

static void mappings(void) {
  enum { PAGE = 4096 };
  char* copy = mmap(NULL, 2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE, open("input", O_RDONLY), 0);
  printf("%.5s %d\n", copy, copy[PAGE - 1]);
  copy[0] = '?';
  SHOW(mmap(NULL, PAGE, PROT_WRITE, MAP_SHARED, open("input", O_RDONLY), 0));

  const int file = open("mapped", O_RDWR | O_CREAT, 0666);
  SHOW(ftruncate(file, 4 * PAGE + 10));
  char* shared = mmap(NULL, 4 * PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, file, PAGE);
  char seen[4] = "";
  shared[1] = 'a';
  SHOW(pread(file, seen, 3, PAGE) == 3 && seen[1] == 'a');
  SHOW(pwrite(file, "b", 1, PAGE + 2) == 1 && shared[2] == 'b');
  shared[PAGE] = 'c';
  SHOW(munmap(shared + PAGE, PAGE) ?: close(file));
  shared[3] = shared[3 * PAGE + 9] = 'd';  // which only the exit writes
}

int main(void) {
  folders();
  descriptors();
  mappings();
  return 0;
}
