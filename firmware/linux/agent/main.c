#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "agent.h"

static void add_metric(const char* name, const char* number) {
  char* end = NULL;
  errno = 0;
  const long long whole = strtoll(number, &end, 10);
  if (end != number && *end == '\0' && errno == 0) return weir_metric(name, whole);
  const double real = strtod(number, &end);
  if (end == number || *end != '\0' || !isfinite(real)) weir_fail_with("weir metric: '%s' is not a number", number);
  weir_metric_real(name, real);
}

int main(int argc, char** argv) {
  if (getpid() == 1) be_init();
  const char* command = argc > 1 ? argv[1] : "";
  if (argc == 4 && strcmp(command, "metric") == 0) {
    add_metric(argv[2], argv[3]);
  } else if (argc == 3 && strcmp(command, "load") == 0) {
    weir_load_handlers(argv[2]);
  } else if (argc == 2 && strcmp(command, "begin") == 0) {
    weir_measure_begin();
  } else if (argc == 2 && strcmp(command, "end") == 0) {
    weir_measure_end();
  } else if (argc == 2 && strcmp(command, "now") == 0) {
    printf("%llu\n", (unsigned long long)weir_now());
  } else {
    fputs(
        "usage: weir begin | end           marks the measured region\n"
        "       weir metric NAME NUMBER    adds to a metric in result.json\n"
        "       weir now                   prints the simulated time in nanoseconds\n"
        "       weir load IMAGE            loads handlers onto this host's NIC\n",
        stderr);
    return 2;
  }
  return 0;
}
