// Uses the C library as benchmarks do. All that "files" prints is the same on Linux.
#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#define SHOW(expression) printf("%s: %ld\n", #expression, (long)(expression))

static void use_files(void) {
  char *line = NULL, text[32] = "";
  size_t room = 0;
  FILE* file = fopen("input.txt", "r");
  int number = 0;
  double real = 0;
  SHOW(fscanf(file, "%d %lf", &number, &real));
  printf("%d %g\n", number, real);
  for (ssize_t length = 0; (length = getline(&line, &room, file)) > 0;) SHOW(length);
  free(line);
  SHOW(feof(file) != 0);
  SHOW(fseek(file, -4, SEEK_END));
  SHOW(ftell(file));
  SHOW(fread(text, 1, sizeof text, file));
  SHOW(fclose(file));

  SHOW(mkdir("made", 0777));
  file = fopen("made/first", "w+");
  for (int i = 0; i < 1000; i++) fprintf(file, "%d\n", i);
  rewind(file);
  fputs(fgets(text, sizeof text, file), stdout);
  fclose(file);
  file = fopen("made/first", "a");
  fputs("more\n", file);
  SHOW(fflush(NULL));
  struct stat status;
  SHOW(stat("made/first", &status) == 0 && S_ISREG(status.st_mode) ? status.st_size : -1);
  fclose(file);
  SHOW(rename("made/first", "second"));
  SHOW(rmdir("made"));
  SHOW(access("made", F_OK));
  SHOW(fopen("missing", "r") == NULL && errno == ENOENT);
  SHOW(open("second", O_CREAT | O_EXCL | O_WRONLY, 0666) == -1 && errno == EEXIST);
  const int descriptor = open("second", O_RDWR);
  SHOW(pwrite(descriptor, "xy", 2, 2));
  SHOW(ftruncate(descriptor, 6));
  SHOW(read(descriptor, text, sizeof text));
  SHOW(close(descriptor));
  SHOW(close(descriptor) == -1 && errno == EBADF);
  SHOW(remove("input.txt"));
  fputs("left open", fopen("unclosed", "w"));
}

static void tell_of_itself(void) {
  char host[64];
  struct utsname system;
  void* aligned = NULL;
  gethostname(host, sizeof host);
  uname(&system);
  const int error = posix_memalign(&aligned, getpagesize(), 100);
  printf("%s %s %s %d %d %s\n", host, system.nodename, system.machine, (int)getpid(),
         error || (uintptr_t)aligned % 4096 != 0, getenv("GREETING") ?: "unset");
  free(aligned);
}

static void tell_time(void) {
  struct timeval day;
  struct timespec precise;
  struct rusage usage;
  sleep(2);
  usleep(500000);
  gettimeofday(&day, NULL);
  clock_gettime(CLOCK_MONOTONIC, &precise);
  getrusage(RUSAGE_SELF, &usage);
  printf("%ld %ld.%ld %ld.%ld %ld %ld\n", (long)time(NULL), (long)day.tv_sec, (long)day.tv_usec / 100000,
         (long)precise.tv_sec, precise.tv_nsec / 100000000, (long)(clock() / CLOCKS_PER_SEC),
         (long)usage.ru_utime.tv_sec);
}

// Each piece leaves the process at a different time.
static void stutter(void) {
  setvbuf(stdout, NULL, _IONBF, 0);
  for (int piece = 0; piece < 5; piece++) {
    printf("%d ", (int)getpid());
    fprintf(stderr, "e");
    usleep(100);
  }
  putchar('\n');
  fputc('\n', stderr);
}

int main(int argc, char** argv) {
  static const struct option options[] = {{"files", no_argument, NULL, 'f'},
                                          {"self", no_argument, NULL, 's'},
                                          {"time", no_argument, NULL, 't'},
                                          {"stutter", no_argument, NULL, 'u'},
                                          {"cat", no_argument, NULL, 'c'},
                                          {"write", required_argument, NULL, 'w'},
                                          {NULL, 0, NULL, 0}};
  for (int option = 0; (option = getopt_long(argc, argv, "n:", options, NULL)) != -1;) {
    if (option == 'f') use_files();
    if (option == 's') tell_of_itself();
    if (option == 't') tell_time();
    if (option == 'u') stutter();
    if (option == 'n') printf("[%s]\n", optarg);
    if (option == 'w') puts(fopen(optarg, "w") != NULL ? "opened" : errno == EACCES ? "refused" : "failed");
    for (int next = 0; option == 'c' && (next = getchar()) != EOF;) putchar(next);
  }
  return 0;
}
