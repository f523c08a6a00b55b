// Formats numbers, parses options and moves about in a file. All that it prints is the same on Linux.
#include <ctype.h>
#include <float.h>
#include <getopt.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define PICK(array) (array)[next_random() % COUNT(array)]
#define SHOW(expression) printf("%s: %ld\n", #expression, (long)(expression))

static uint64_t next_random(void) {
  static uint64_t state = 1;
  state = state * 6364136223846793005ULL + 1442695040888963407ULL;
  return state ^ state >> 32;
}

static void print_numbers(void) {
  static const double edges[] = {0,    -0.0, 0.5,  1.5,    2.5,     0.125,   0.1,          9.9999995, 999999.4,
                                 1e-4, 1e-5, 1e22, 100000, DBL_MAX, DBL_MIN, DBL_TRUE_MIN, -INFINITY, NAN};
  static const char* const flags[] = {"", "", "-", "+", " ", "#", "0", "+0", "-0"};
  static const char letters[] = {'e', 'f', 'g', 'E', 'G'};
  for (int i = 0; i < 3000; i++) {
    char format[16];
    const char* flag = PICK(flags);
    sprintf(format, "[%%%s*.*%c]", flag, PICK(letters));
    const double mantissa = (double)((int64_t)next_random() >> (11 + i % 50));
    const double value = i % 3 == 0 ? PICK(edges) : ldexp(mantissa, (int)(next_random() % 120) - 90);
    const int width = (int)(next_random() % 40) - 15, precision = (int)(next_random() % 24) - 2;
    printf("%s ", format);
    printf(" %d\n", printf(format, width, precision, value));
  }
  int count = 0;
  char text[8];
  printf("%d %Lf %d %.20Le %Lg %La%n\n", 1, 1.5L, 7, 0x1.23456789abcdefp-3L, 0x1p16000L, 0.0L, &count);
  printf("%d %5s|%-5c|%+.3d %#x %hhd %zu %lld %*d %.*s 100%%\n", count, "a", 'b', 5, 255U, 44, sizeof text,
         -(1LL << 40), -4, 1, 2, "abc");
  SHOW(snprintf(text, sizeof text, "%.*f", count, M_PI));
  puts(text);
}

static void classify(void) {
  SHOW((char)200);
  for (int c = -128; c < 256; c++) {
    printf("%d%d%d%d%d%d%d%d ", !isupper(c), !islower(c), !isdigit(c), !isxdigit(c), !isspace(c), !ispunct(c),
           !isprint(c), !iscntrl(c));
  }
  putchar('\n');
}

static void parse_options(void) {
  static char* const words[] = {"x",     "y",     "-",     "--",     "-v",     "-vs4",     "-s",
                                "-o",    "-o5",   "-z",    "-vzv",   "--size", "--size=3", "--siz",
                                "--s",   "--bad", "--opt", "--opt=", "--flag", "--verb",   "--verb=1",
                                "-size", "-verb", "-fl",   "--sizes"};
  static const char* const letters[] = {"s:o::v", "s:o::v", ":s:o::v", "+s:o::v", "-s:o::v"};
  static int flag;
  static const struct option options[] = {{"sizes", no_argument, NULL, 'S'},     {"size", required_argument, NULL, 's'},
                                          {"opt", optional_argument, NULL, 'o'}, {"verbose", no_argument, NULL, 'v'},
                                          {"flag", no_argument, &flag, 9},       {NULL, 0, NULL, 0}};
  opterr = 0;
  for (int i = 0; i < 2000; i++) {
    char* argv[9] = {"program"};
    const int argc = 1 + i % 8;
    for (int at = 1; at < argc; at++) printf("%s ", argv[at] = PICK(words));
    const char* shorts = PICK(letters);
    printf("with %s in form %d:", shorts, i % 3);
    optind = flag = 0;
    for (int option = 0; option != -1;) {
      int index = -1;
      option = i % 3 == 0 ? getopt(argc, argv, shorts)
                          : (i % 3 == 1 ? getopt_long : getopt_long_only)(argc, argv, shorts, options, &index);
      printf(" %d,%d,%d,%s", option, index, optind, optarg ?: "none");
      if (option == '?' || option == ':') printf(",%d", optopt);
    }
    for (int at = 1; at < argc; at++) printf(" %s", argv[at]);
    printf(" %d\n", flag);
  }
}

static void move_about(void) {
  char line[16];
  int number = 0;
  fpos_t place;
  FILE* file = fopen("text", "w+");
  fputs("12 34 56\nlast", file);
  rewind(file);
  while (fgets(line, 6, file) != NULL) printf("<%s>", line);
  rewind(file);
  SHOW(fscanf(file, "%d", &number));
  SHOW(ftell(file));
  SHOW(fgetpos(file, &place));
  SHOW(fseek(file, 1, SEEK_CUR));
  SHOW(getc(file));
  SHOW(fsetpos(file, &place));
  SHOW(fputc('X', file));
  rewind(file);
  fputs(fgets(line, sizeof line, file), stdout);
}

int main(void) {
  print_numbers();
  classify();
  parse_options();
  move_about();
  return 0;
}
