// Checks Portals 3.3, with any number of ranks and in either mode.
#include "harness.h"

int main(void) {
  check_calls();
  check_descriptors();
  check_matching();
  check_events();
  check_raw_commands();
  return 0;
}
